"""Cuts a lineage down to one column and what it comes from."""

from msgspec.structs import replace

from headwater.model.lineage import Column, Detail, Lineage, Relation, Source
from headwater.project.errors import InputError, unknown

ColumnKey = tuple[str, str]
"""A relation's id, or its name where it has none, and a column's name."""

_QUOTES = str.maketrans("", "", '"`[]')


def key_of(relation: Relation, column: Column) -> ColumnKey:
    return relation.id or relation.name, column.name


def source_key(source: Source) -> ColumnKey:
    return source.relation_id or source.relation, source.column


def columns_by_key(lineage: Lineage) -> dict[ColumnKey, tuple[Relation, Column]]:
    return {key_of(r, column): (r, column) for r in lineage.relations for column in r.columns}


def narrowed(lineage: Lineage, name: str) -> tuple[Lineage, list[ColumnKey]]:
    """Also gives the columns that the name means: several where their relation is defined more than once."""
    columns = columns_by_key(lineage)
    roots = _find(name, columns, lineage.detail)
    reached, pending = set(roots), list(roots)
    while pending:
        if found := columns.get(pending.pop()):
            new = {source_key(source) for source in found[1].sources} - reached
            reached |= new
            pending += new
    relations = [
        replace(relation, columns=kept)
        for relation in lineage.relations
        if (kept := [column for column in relation.columns if key_of(relation, column) in reached])
    ]
    return replace(lineage, relations=relations), roots


def _find(name: str, columns: dict[ColumnKey, tuple[Relation, Column]], detail: str) -> list[ColumnKey]:
    names = {key: f"{relation.name}.{column.name}" for key, (relation, column) in columns.items()}
    wanted = name.translate(_QUOTES)
    found = (
        [key for key, full in names.items() if full in (name, wanted)]
        or [key for key, full in names.items() if full.lower() == wanted.lower()]
        or [key for key, full in names.items() if full.lower().endswith(f".{wanted.lower()}")]
    )
    meanings = sorted({names[key] for key in found})
    if len(meanings) > 1:
        raise InputError(f'"{name}" may mean {", ".join(meanings[:5])}{", …" if len(meanings) > 5 else ""}')
    if found:
        return found
    if detail == Detail.FLAT:
        raise InputError(f'"{name}" is not among the base and final columns, which are all that --detail flat has')
    # Comparing like with like finds the typo in a name that leaves its schema out.
    parts = wanted.count(".") + 1
    raise unknown("column", name, {".".join(full.split(".")[-parts:]) for full in names.values()}, lists_all=False)
