"""Reads dbt projects: where their files lie, what their YAML says, and what each template may know."""
