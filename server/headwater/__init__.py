"""Headwater knows where every SQL column comes from, and what breaks if it changes."""

__version__ = "0.1.0"
