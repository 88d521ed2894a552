"""Lineage from the statements that a database has run.

rows (executions) -> shapes without literals (masking, history) -> scripts (replay) -> a saved log -> one source file
"""
