"""Jupyter notebooks, and Databricks notebooks that are saved as Python."""
