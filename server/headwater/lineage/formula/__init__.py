"""The whole formula of a column: its expression in terms of base columns, with the filters met on the way."""
