"""Positions in text: lines, encodings, and maps from rendered text back to its source."""
