"""Binds the items of `FROM`, and the joins between them."""
