"""Binds the names of one statement, given the shapes of its inputs. Pure: no state, no input or output."""
