"""Exports with rows and named columns, as databases write them and as spreadsheets save them again."""
