"""Files, settings and buffers, kept in step with an index."""
