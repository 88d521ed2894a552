"""dbt's relations and columns, and the adapter that finds them. Templates can use each public member."""

import re

from headwater.dialects.record import Dialect
from headwater.model.names import REF_SCHEMA, Key
from headwater.templating.dbt import context
from headwater.templating.dbt.names import TARGET_DATABASE, key_of, quote, spell, stored_name
from headwater.templating.jinja.values import Unknown, UnknownKind, derive, label_of

_MODEL_SCHEMA = "this.schema"
_DIGITS = re.compile(r"\d+")
_TYPE_FAMILIES = {
    "string": re.compile(r"char|text|string", re.IGNORECASE),
    "integer": re.compile(r"int(?!erval)|serial", re.IGNORECASE),
    "numeric": re.compile(r"numeric|decimal|number", re.IGNORECASE),
    "float": re.compile(r"float|double|real", re.IGNORECASE),
}


class AdapterRelation:
    type = "table"
    is_table = True
    is_view = is_cte = is_materialized_view = False

    def __init__(self, rules: Dialect, schema: object, identifier: object, database: object = None) -> None:
        is_model = isinstance(schema, Unknown) and label_of(schema) == _MODEL_SCHEMA
        self._rules = rules
        self._schema = REF_SCHEMA if is_model else "" if schema is None else str(schema)
        self._identifier = str(identifier)
        self._database = database if self._schema and isinstance(database, str) and not is_model else ""
        if TARGET_DATABASE.fullmatch(self._database):
            self._database = ""
        is_stated = self._database and self._schema != REF_SCHEMA
        self.database = self.project = self._database if is_stated else Unknown("target.database")
        self.schema = self.dataset = Unknown(_MODEL_SCHEMA) if self._schema == REF_SCHEMA else schema
        self.identifier = self.name = self.table = identifier
        self.metadata = {"type": "Relation"}

    def render(self) -> str:
        return ".".join(spell(self._rules, part) for part in _parts(self))

    __str__ = __repr__ = render

    def include(self, *args: object, **kwargs: object) -> "AdapterRelation":
        """Leaving parts out, or quoting them, does not change which relation is meant."""
        return self

    quote = include

    def incorporate(self, path: dict[str, object] | None = None, **kwargs: object) -> "AdapterRelation":
        return self.replace_path(**(path or {}))

    def replace_path(self, **path: object) -> "AdapterRelation":
        identifier = path.get("identifier", self.identifier)
        database = path.get("database", self.database)
        is_same = str(identifier) == self._identifier or self._schema != REF_SCHEMA
        return AdapterRelation(self._rules, path.get("schema", self.schema if is_same else None), identifier, database)

    def get(self, key: str, default: object = None) -> object:
        return self.metadata if key == "metadata" else default

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AdapterRelation) and key_of_relation(self) == key_of_relation(other)

    def __hash__(self) -> int:
        return hash(key_of_relation(self))


def key_of_relation(relation: AdapterRelation) -> Key:
    return tuple(key_of(relation._rules, part) for part in _parts(relation))


def _parts(relation: AdapterRelation) -> list[str]:
    return [part for part in (relation._database, relation._schema, relation._identifier) if part]


class AdapterColumn:
    def __init__(self, rules: Dialect, column: context.DbtColumn) -> None:
        self.name = self.column = stored_name(rules, column.name, column.key)
        self.quoted = quote(rules, self.name)
        self._type = column.type or Unknown("column.type", UnknownKind.DATA)
        self.dtype = self.data_type = self._type
        sizes = [*map(int, _DIGITS.findall(column.type)), None, None]
        self.char_size = self.numeric_precision = sizes[0]
        self.numeric_scale = sizes[1]

    def _is(self, *families: str) -> object:
        if isinstance(self._type, Unknown):
            return derive(self._type, str(families))
        return any(_TYPE_FAMILIES[family].search(self._type) for family in families)

    def is_string(self) -> object:
        return self._is("string")

    def is_integer(self) -> object:
        return self._is("integer")

    def is_numeric(self) -> object:
        return self._is("numeric")

    def is_float(self) -> object:
        return self._is("float")

    def is_number(self) -> object:
        return self._is("integer", "numeric", "float")

    def string_size(self) -> int:
        return self.char_size or 256

    def __repr__(self) -> str:
        return self.name


def adapter_members(rules: Dialect, name: str) -> dict[str, object]:
    def get_relation(
        database: object = None, schema: object = None, identifier: object = None, **_: object
    ) -> AdapterRelation:
        """Whatever a template looks for is taken to exist."""
        return AdapterRelation(rules, schema, identifier, database)

    return {
        "get_relation": get_relation,
        "quote": lambda identifier: quote(rules, identifier),
        "type": lambda: name,
    }
