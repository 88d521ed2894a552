"""Readers of procedural code: routines, blocks, variables and dynamic SQL."""
