"""The graph of columns, and the answers that only follow it."""
