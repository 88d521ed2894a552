"""Readers of the statements that make, change and describe relations."""
