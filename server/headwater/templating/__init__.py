"""Turns a file's text into SQL and a source map: variables, rewrites, Jinja and dbt."""
