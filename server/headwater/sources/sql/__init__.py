"""Plain SQL files."""
