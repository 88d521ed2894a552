"""How well a name in a statement fits the name of a definition."""

from collections.abc import Iterator

from headwater.base import paths
from headwater.dialects.reserved import word_set
from headwater.dialects.table import get_dialect
from headwater.index import layout
from headwater.index.definitions import Definition, Place
from headwater.model.names import LOOKML_SCHEMA, Key, is_placeholder
from headwater.model.statements import Kind

Ranked = tuple[int, Definition]

# Ranks, best first. Entries of the search path take those after EXACT.
TEMPORARY = -1
EXACT = 0
FIRST_ON_PATH = 1
SAME_SCHEMA = 100
"""One side adds only a database."""
BY_FOLDERS = 200
LESS_QUALIFIED = 300
OFF_THE_PATH = 400
"""Less qualified, and the search path points elsewhere."""
MORE_QUALIFIED = 500
BY_FILE_NAME = 600
BY_FILE_NAME_ONLY = 700
"""A qualified name, and a bare query whose folders do not match the qualifier."""

LOOSE = frozenset({OFF_THE_PATH, MORE_QUALIFIED, BY_FILE_NAME_ONLY})
"""The ranks at which the definition may be of another table."""
_SYSTEM = word_set("account_usage information_schema msdb performance_schema pg_catalog sys syscat sysibm")


def rank(key: Key, place: Place, definition: Definition) -> int | None:
    """None where the two cannot be the same relation. Their last parts are equal."""
    own = definition.key
    if LOOKML_SCHEMA in (key[0], own[0]):
        return EXACT if key == own else None
    if len(key) > 1 and _is_elsewhere(key, own):
        return None
    if definition.kind is Kind.QUERY:
        return _rank_query(key, place, definition)
    if key == own:
        return TEMPORARY if definition.is_private else EXACT
    if len(key) == 1 and not place.search_path and all(map(is_placeholder, own[:-1])):
        return EXACT  # Its schema is chosen when it runs, as the reader's is.
    if len(key) > len(own) and key in definition.built_from:
        return None
    for number, full in enumerate(_expansions(key, place), 1):
        if full == own or (len(own) > 1 and len(full) > len(own) and full[-len(own) :] == own and len(key) <= len(own)):
            return number
    if len(own) == 1 and key == (get_dialect(definition.place.dialect).default_schema, *own):
        return SAME_SCHEMA if definition.is_private else FIRST_ON_PATH
    if definition.is_private and len(own) == 1:
        return MORE_QUALIFIED if own[0].startswith("#") or key[0] in ("pg_temp", "temp", "_session") else None
    return _rank_by_last_parts(key, place, own)


def precedence(rank: int, place: Place) -> int:
    """Lower wins. Where a script has chosen a schema, a table in it comes before one that states no schema."""
    has_chosen = place.search_path or place.database
    return FIRST_ON_PATH - rank if has_chosen and rank in (EXACT, FIRST_ON_PATH) else rank


def qualified(key: Key, place: Place) -> Key:
    """The name that something gets when it is made there."""
    if len(key) == 1 and place.search_path:
        first = place.search_path[0]
        return (*(place.database if len(first) == 1 else ()), *first, *key)
    return next(_expansions(key, place), key) if place.database else key


def without_default_schema(key: Key, place: Place) -> Key:
    return key[1:] if len(key) == 2 and key[0] == get_dialect(place.dialect).default_schema else key


def _expansions(key: Key, place: Place) -> Iterator[Key]:
    if len(key) == 2 and place.database:
        yield (*place.database, *key)
    if len(key) == 1:
        schema = get_dialect(place.dialect).default_schema
        for entry in place.search_path or ([(schema,)] if schema else []):
            yield (*(place.database if len(entry) == 1 else ()), *entry, *key)


def _rank_by_last_parts(key: Key, place: Place, own: Key) -> int | None:
    is_guess = False
    for written, stated in zip(reversed(key), reversed(own), strict=False):
        if written != stated:
            if written and stated and not is_placeholder(written):
                return None
            is_guess = is_guess or bool(written and stated)
    if is_guess or len(own) == 1:
        return MORE_QUALIFIED
    if len(key) == 1:
        return OFF_THE_PATH if place.search_path else LESS_QUALIFIED
    is_other_database = len(key) == 2 and len(own) == 3 and place.database not in ((), own[:1])
    return OFF_THE_PATH if is_other_database else SAME_SCHEMA


def _is_elsewhere(key: Key, own: Key) -> bool:
    """Whether a name is on a linked server, or in the database's own catalog, and the definition is not."""
    return (len(key) > 3 and len(own) < len(key)) or any(part in _SYSTEM and part not in own for part in key[:-1])


def _rank_query(key: Key, place: Place, query: Definition) -> int | None:
    if len(key) > 1 and _contradicts_folders(key, place, query):
        return None
    has_same_folder = len(key) > 1 and len(query.key) > 1 and key[-2] == query.key[-2]
    if has_same_folder:
        return BY_FOLDERS
    if any(_agree(key, name) for name in query.built_from if name[-2:] != query.key[-2:] or len(name) == 1):
        return None
    return BY_FILE_NAME if len(key) == 1 else BY_FILE_NAME_ONLY


def _contradicts_folders(key: Key, place: Place, query: Definition) -> bool:
    if is_placeholder(key[-2]):
        home = paths.parent(query.place.path)
        return home != paths.parent(place.path) and (len(query.key) < 2 or not place.path.startswith(f"{home}/"))
    if not layout.is_named_by_folder(query.place.path) or len(query.key) < 2:
        return False
    if key[-2].lower() != query.key[-2].lower():
        return layout.is_qualifier(query.key[-2])
    if min(len(key), len(query.key)) < 3 or is_placeholder(key[-3]) or key[-3].lower() == query.key[-3].lower():
        return False
    # Most folders that far up name no project. One does if it looks so, or if the reader's own folder beside it does.
    depth = query.place.path.count("/") - 3
    return "-" in query.key[-3] or place.path.lower().split("/")[depth : depth + 1] == [key[-3].lower()]


def _agree(key: Key, other: Key) -> bool:
    """Whether a name is that of a table which a query reads. A bare name is not taken for a qualified one."""
    return len(key) >= len(other) and key[-len(other) :] == other
