"""Turns SQL into the IR. This is the only package that imports sqlglot."""
