"""The kinds of input, each turned into SQL and definitions."""
