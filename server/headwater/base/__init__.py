"""What every layer needs, and that knows no SQL: errors, paths, text and sliced work."""
