"""Dynamic SQL: works out the text that a statement runs, and reads that in its place."""
