"""Lineage from the statements that a database has run.

rows (executions) -> shapes without literals (literals, history) -> scripts (replay) -> a saved log -> one source file
"""
