"""The language server. This is the only package that imports pygls and lsprotocol."""
