"""A Databricks notebook that is saved as Python. Its other cells are comments."""

import re
from collections.abc import Iterator
from itertools import pairwise

from headwater.templating.mapped_sql import MappedSql, SqlBuilder

HEADER = re.compile(r"\s*+# Databricks notebook source")

_SEPARATOR = re.compile(r"(?<![^\r\n])# COMMAND -{10}")
_MAGIC_LINE = re.compile(r"(?<![^\r\n])# MAGIC ?([^\r\n]*+[\r\n]*+)")


def code_cells(text: str) -> Iterator[tuple[MappedSql, str]]:
    """Each with the language that it has unless it starts with a magic."""
    for start, end in pairwise([0, *(each.start() for each in _SEPARATOR.finditer(text)), len(text)]):
        builder = SqlBuilder(text)
        for span in [line.span(1) for line in _MAGIC_LINE.finditer(text, start, end)] or [(start, end)]:
            builder.copy(*span)
        yield builder.finish(), "python"
