"""Schemas from a database: pulled from it, imported from an export, or checked against it."""
