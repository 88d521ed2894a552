"""The version, apart from the package's `__init__`, which imports the API."""

__version__ = "0.1.0"
