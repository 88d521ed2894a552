"""Lineage from the statements that a database has run.

rows (executions) -> distinct statements (history) -> scripts (replay) -> a saved log -> one source file
"""
