"""The columns that a field gives its view, each with its formula."""

from collections.abc import Iterator
from typing import NamedTuple

from headwater.sources.lookml.statements import REFERENCE, TABLE, Form, Part, Parts, listed
from headwater.sources.lookml.tree import Node, Text

FIELD_KINDS = ("dimension", "dimension_group", "measure", "filter", "parameter")
_OPERANDS = ("sql", "sql_latitude", "sql_longitude", "sql_start", "sql_end", "sql_distinct_key")
_NAMED_OPERANDS = ("start_location_field", "end_location_field", "list_field", "based_on", "based_on_time")
FIELD_KEYS = frozenset(
    {"type", "primary_key", "timeframes", "intervals", "filters", "case", "expression", *_OPERANDS, *_NAMED_OPERANDS}
)
"""The parameters that bear on a formula."""
_AGGREGATES = {
    **{name: f"{name.upper()}(" for name in ("sum", "min", "max", "median", "count")},
    **{f"{name}_distinct": f"{name.upper()}(DISTINCT " for name in ("sum", "median", "count")},
    **dict.fromkeys(("average", "avg"), "AVG("),
    **dict.fromkeys(("average_distinct", "avg_distinct"), "AVG(DISTINCT "),
    **dict.fromkeys(("percentile", "percentile_distinct"), "PERCENTILE("),
    "list": "ARRAY_AGG(DISTINCT ",
}
_CALCULATIONS = ("tier", "bin", "running_total", "percent_of_total", "percent_of_previous")
_TIMEFRAMES = (
    *("raw", "time", "date", "week", "month", "quarter", "year", "hour", "minute", "time_of_day", "hour_of_day"),
    *("day_of_week", "day_of_week_index", "day_of_month", "day_of_year", "week_of_year", "month_num", "month_name"),
    "quarter_of_year",
)
_INTERVALS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")


class Column(NamedTuple):
    field: Text
    formula: Parts
    path: str
    """The file that has the SQL."""


def columns_of(field: Node, is_whole: bool) -> Iterator[tuple[str, Column]]:
    """`is_whole` is false where the field may only add to one that is not known. With no SQL, it then gives none."""
    formula, name = _formula(field, is_whole), field.text
    if not formula:
        return
    paths = (part.text.path for part in formula if isinstance(part, Part))
    path = field["sql"].value.path or next(paths, field.value.path)
    if field.key != "dimension_group":
        yield name, Column(field.value, formula, path)
    elif field["type"].text == "duration" or field["sql_start"]:
        for unit in [each.text for each in field["intervals"].children] or _INTERVALS:
            yield f"{unit}s_{name}", Column(field.value, (f"in_{unit}s(", *formula, ")"), path)
    else:
        for frame in [each.text for each in field["timeframes"].children] or _TIMEFRAMES:
            own = formula if frame == "raw" else (f"{frame}_of(", *formula, ")")
            yield f"{name}_{frame}", Column(field.value, own, path)


def filtered_fields(owner: Node) -> Iterator[Parts]:
    """Those of `filters: [a: "x"]`, and of the older `filters: { field: a value: "x" }`."""
    for filters in owner.all("filters"):
        if filters["field"] and filters["value"]:
            yield (Part(Form.FIELD, filters["field"].value), " = ${filter}")
        else:
            names = (Text(each.key, each.value.path, each.start) for each in filters.children if each.key)
            yield from ((Part(Form.FIELD, name), " = ${filter}") for name in names)


def expression(node: Node) -> Parts:
    return (Part(Form.EXPRESSION, node.value),)


def _formula(field: Node, is_whole: bool) -> Parts | None:
    kind, value = field["type"].text, _value(field)
    if field.key == "measure" and kind in _AGGREGATES:
        if not value and kind != "count":
            value = _own_column(field) if is_whole else ()
        if (tests := listed(filtered_fields(field), " AND ")) and (value or kind == "count"):
            value = ("CASE WHEN ", *tests, " THEN ", *(value or ("1",)), " END")
        return (_AGGREGATES[kind], *(value or ("*",)), ")") if value or kind == "count" else None
    if value:
        return (f"{kind}_of(", *value, ")") if kind in _CALCULATIONS else value
    if field.key in ("dimension", "dimension_group"):
        return _own_column(field) if is_whole else None
    return ("NULL",) if is_whole or field.key != "measure" else None


def _own_column(field: Node) -> Parts:
    """With no `sql`, a field is the column of its name."""
    return (Part(Form.FIELD, Text(TABLE)), ".", Part(Form.NAME, field.value, field.text))


def _value(field: Node) -> Parts:
    if branches := [each["sql"] for each in field["case"].all("when") if each["sql"].text]:
        return (
            "CASE",
            *(part for each in branches for part in (" WHEN ", *expression(each), " THEN ${label}")),
            " END",
        )
    operands = [expression(field[key]) for key in _OPERANDS if field[key].text]
    operands += [(Part(Form.FIELD, field[key].value),) for key in _NAMED_OPERANDS if field[key].text]
    custom = field["expression"].value  # It is in Looker's own language, of which only the fields are read.
    for found in REFERENCE.finditer(custom.text):
        operands.append((Part(Form.FIELD, Text(found[1], custom.path, custom.start + found.start(1))),))
    return ("made_of(", *listed(operands), ")") if len(operands) > 1 or custom.text else listed(operands)
