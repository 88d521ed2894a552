"""The record of each dialect."""
