"""Finds, watches and lays out the files of a folder."""
