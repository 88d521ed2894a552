"""The parts of `dependents` and `comparison`, which tell what a change would do."""
