"""What is reported about a file, with what severity, and how to mend it."""
