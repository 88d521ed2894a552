"""Compares two states of an index."""
