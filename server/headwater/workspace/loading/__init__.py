"""From texts to parsed files, through the cache and the workers."""
