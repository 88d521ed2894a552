"""Lineage and diagnostics in the formats that other programs read."""
