"""All input and output: discovery, settings files, workers, the cache and the watcher."""
