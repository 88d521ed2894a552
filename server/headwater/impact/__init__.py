"""What depends on a column, and what a change does."""
