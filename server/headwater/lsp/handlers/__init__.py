"""Handlers, by topic. Each knows the protocol and nothing about SQL."""
