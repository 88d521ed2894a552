"""Worker processes, and running sliced work on an event loop."""
