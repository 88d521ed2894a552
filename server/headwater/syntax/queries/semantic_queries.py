"""Snowflake's `SEMANTIC_VIEW(v DIMENSIONS … METRICS …)`, as the grouped query that it stands for."""

from msgspec.structs import replace

from headwater.model.queries import ColumnRef, Item, Select, Star, TableRef
from headwater.model.trees import walk
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import values as expressions
from headwater.syntax.expressions.calls import implied_call
from headwater.syntax.expressions.items import select_items

_CLAUSES = ("DIMENSIONS", "FACTS", "METRICS", "WHERE")


def semantic_query(inside: Cursor) -> Select:
    context, name = inside.context, inside.object_name()
    context.tables.append(name)
    items, keys, where = list[Item](), list[Item](), []
    while clause := inside.take_any(_CLAUSES):
        body = inside.until(_CLAUSES, lambda at: at.peek() != ".")
        if clause == "WHERE":
            where.append(expressions.condition(body))
            continue
        for item in select_items(body):
            if clause == "METRICS" and type(item.value) is ColumnRef:
                total = implied_call(context, "AGG", (item.value,), item.start, item.end)
                items.append(replace(item, value=total, implied_name=item.value.parts[-1].text))
            else:
                items.append(item)
            keys += [item] if clause == "DIMENSIONS" else []
    inside.finish()
    nodes = [node for value in (*(i.value for i in items), *(c.value for c in where)) for node in walk(value)]
    qualifiers = [node.parts[:-1] for node in nodes if type(node) is ColumnRef]
    qualifiers += [node.qualifier for node in nodes if type(node) is Star]
    view = TableRef(name, logical_tables=tuple(dict.fromkeys(each[-1].key for each in qualifiers if each)))
    return Select(tuple(items), view, tuple(where), tuple([key.value for key in keys]))
