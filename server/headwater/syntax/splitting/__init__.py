"""Cuts a file into pieces, and takes a quick look at it, with no parsing."""
