"""Queries, and the statements that write rows.

Clauses and lists are cut from the tokens before they are read, so that one broken or unknown part spares the rest.
"""
