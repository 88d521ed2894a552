"""Turns SQL into the IR: one lexer, one cursor over its tokens, and a reader for each kind of statement."""
