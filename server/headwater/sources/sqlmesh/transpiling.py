"""Rewrites what SQLMesh accepts and an engine may not, as SQLMesh itself does before it runs a query."""

from headwater.dialects.reserved import word_set
from headwater.sources.sqlmesh.tree import Node, Nodes, after, before

_ENDS_SELECT_LIST = word_set("FROM WHERE UNION INTERSECT EXCEPT")
_FOLLOWS_LIST = word_set(", FROM WHERE HAVING QUALIFY UNION SELECT")
_STARTS_ITEM = word_set(", SELECT DISTINCT ALL")
_IN_TYPE = word_set("( [ < PRECISION VARYING WITH WITHOUT LOCAL TIME ZONE UNSIGNED")
_NOT_COLUMNS = word_set("END GEOGRAPHY GEOMETRY HIERARCHYID OBJECT SCHEMA")
_CASTS = word_set("CAST TRY_CAST SAFE_CAST")


def transpiled(nodes: Nodes) -> list[Node]:
    """Spare commas go, and a column that is only cast gets its own name as an alias."""
    result: list[Node] = []
    item: int | None = None
    for number, node in enumerate(nodes):
        if node.text == "," and _is_spare(result, nodes[number + 1 : number + 3]):
            continue
        if item is not None and (node.text == "," or node.word in _ENDS_SELECT_LIST):
            result += _alias(result[item:])
        result.append(node._replace(inside=tuple(transpiled(node.inside))) if node.inside else node)
        if node.word == "SELECT" or (item is not None and _starts_item(result)):
            item = len(result)
        elif node.word in _ENDS_SELECT_LIST and not (
            node.word == "EXCEPT" and result[-2:-1] and result[-2].text[-1] == "*"
        ):
            item = None
    return result if item is None else result + _alias(result[item:])


def with_plain_casts(nodes: Nodes) -> list[Node]:
    """For a dialect in which `name::` calls a method of a type. Brackets around a column keep it a cast."""
    result: list[Node] = []
    for node in nodes:
        is_bare = node.text == "::" and result and result[-1].is_name and [each.text for each in result[-2:-1]] != ["."]
        if is_bare and result[-1].word not in _NOT_COLUMNS:
            result[-1:] = [before(result[-1], "("), result[-1], after(result[-1], ")")]
        result.append(node._replace(inside=tuple(with_plain_casts(node.inside))))
    return result


def _starts_item(nodes: Nodes) -> bool:
    """Whether an item of the select list comes next."""
    return nodes[-1].word in _STARTS_ITEM or [each.word for each in nodes[-3:]] == ["DISTINCT", "ON", "("]


def _is_spare(earlier: Nodes, later: Nodes) -> bool:
    if not (earlier and later) or earlier[-1].word in ("SELECT", "BY"):
        return True
    is_clause = len(later) > 1 and (later[1].word == "BY" or (later[0].word == "LIMIT" and later[1].text.isdecimal()))
    return is_clause or later[0].word in _FOLLOWS_LIST


def _alias(item: Nodes) -> list[Node]:
    name = _cast_column(item) if any(each.text in ("::", "(") for each in item) else None
    return [name.made("AS"), name.made(name.text)] if name else []


def _cast_column(item: Nodes) -> Node | None:
    words = [each.word for each in item]
    if "::" in words:
        at = len(words) - words[::-1].index("::")
        return _cast_column(item[: at - 1]) if words[at:] and _IN_TYPE.issuperset(words[at + 1 :]) else None
    if len(item) == 2 and words[0] in _CASTS:
        inside = [each.word for each in item[1].inside]
        return _cast_column(item[1].inside[: inside.index("AS")]) if "AS" in inside else None
    is_column = len(item) % 2 and all(each.is_name or each.text[0] == "[" != each.text for each in item[::2])
    return item[-1] if is_column and set(words[1::2]) <= {"."} and words[-1] not in ("NULL", "TRUE", "FALSE") else None
