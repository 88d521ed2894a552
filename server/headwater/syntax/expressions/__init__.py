"""Expressions, and the entries of select lists. `parser` is the Pratt loop, and `values` the way in for clauses."""
