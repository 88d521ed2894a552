"""Binds what is more than a query: DDL, writes, assignments and the results of routines."""
