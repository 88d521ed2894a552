"""SQL in the strings of Python programs."""
