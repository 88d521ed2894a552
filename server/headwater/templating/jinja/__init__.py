"""Renders Jinja in its sandbox, with values that may be unknown, and traces the output to the template."""
