"""The rules that type systems share. By themselves they know no type, and so only pass declared ones on.

Each method gives `UNKNOWN` where it is not sure, and raises `RejectedError` only where it is.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import ClassVar

from msgspec import structs

from headwater.datatypes import rejections
from headwater.datatypes.overloads import (
    ANY,
    VARIABLE,
    CallSite,
    Candidate,
    agreed,
    candidates,
    matched,
    substituted,
)
from headwater.datatypes.reading import MAX, read_type
from headwater.datatypes.rejections import RejectedError
from headwater.dialects.record import Dialect
from headwater.dialects.signatures import FunctionKind, Overload, catalog
from headwater.model.queries import SubscriptForm
from headwater.model.types import ARRAY, KEYWORD, MAP, STRUCT, TABLE, UNKNOWN, Type, array_of

NULL = Type("null", is_literal=True)
_NOT_CALLED = (FunctionKind.OPERATOR, FunctionKind.KEYWORD)
_LETTER = re.compile(r"\b[A-Z]\b")


def spellings(text: str) -> dict[str, str]:
    """Reads `TypeSystem.names` from groups such as `integer, int, int4;`. The first of each is the type's own."""
    groups = ([" ".join(name.split()) for name in group.split(",")] for group in text.split(";") if group.strip())
    return {name.lower(): group[0] for group in groups for name in group}


def literal_of(written: Type, value: str | None) -> Type:
    return structs.replace(written, is_literal=True, value=value)


class TypeSystem:
    names: ClassVar[Mapping[str, str]] = {}
    """The name of each type, as results spell it, by every way to write it in lower case."""
    boolean = UNKNOWN
    """What a comparison gives."""
    text = UNKNOWN
    ordinality = UNKNOWN
    """The type of an element's number in `UNNEST`."""
    unpivot_label = UNKNOWN
    """The type of the column that says which one a value came from, where it is always the same."""
    converts_joined_columns = False
    """Whether the column of `USING` has the type of both sides in every join, and not only in a full one."""
    has_user_types = False
    """Whether its rules know the workspace's domains, enums and composite types."""
    changed_by_nulls: frozenset[str] = frozenset()
    """The functions and operators whose result has another type if an operand is a constant that works out as NULL."""
    knows_counts = False
    """Whether the catalog has every number of arguments that each of its functions takes."""
    knows_overloads = False
    """Whether a call of known types is an error where it fits no overload in the catalog."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.catalog = catalog(dialect.type_system)

    # Types as text

    def parse(self, text: str) -> Type:
        return _parsed(self, text)

    def pattern(self, text: str) -> Type:
        """A type in the catalog."""
        return _pattern(self, text)

    def named(self, name: str, sizes: tuple[int, ...], parts: tuple[Type, ...]) -> Type | None:
        """The type that lower-case words stand for, with the numbers or the types in their brackets."""
        return Type(self.names[name], sizes, parts) if name in self.names else None

    def spell(self, given: Type) -> str:
        """Empty where any part of it is not known."""
        if given.alias or not given.name:
            return given.alias
        parts = [self.spell(part) for part in given.parts]
        return self.spell_known(given, parts) if all(parts) else ""

    def spell_known(self, given: Type, parts: Sequence[str]) -> str:
        if given.name == STRUCT:
            parts = [f"{label} {part}".lstrip() for label, part in zip(given.labels, parts, strict=True)]
        if parts:
            return f"{given.name.upper()}<{', '.join(parts)}>"
        sizes = ",".join("max" if size == MAX else str(size) for size in given.sizes)
        return f"{given.name}({sizes})" if sizes else given.name

    def shown(self, given: Type) -> str:
        """For a message."""
        return self.spell(self.settled(given)) or given.name or "?"

    # Constants

    def number(self, text: str) -> Type:
        """`text` has any sign and suffix."""
        return UNKNOWN

    def string(self, value: str | None, prefix: str) -> Type:
        """`prefix` is what stands before the quote, in lower case."""
        return literal_of(self.text, value) if self.text.name and not prefix else UNKNOWN

    def null(self) -> Type:
        return NULL

    def truth(self, value: str) -> Type:
        return literal_of(self.boolean, value) if self.boolean.name else UNKNOWN

    def typed_string(self, written: str, value: str | None) -> Type:
        """`DATE '2024-01-01'`."""
        return self.parse(written)

    def interval(self, text: str | None) -> Type:
        """`text` is all that follows `INTERVAL`, where the amount is a constant."""
        return self.parse("interval") if "interval" in self.names else UNKNOWN

    def keyword(self, name: str) -> Type:
        """A value such as `CURRENT_DATE`."""
        overloads = (each for each in self.catalog.overloads(name.upper()) if each.kind is FunctionKind.KEYWORD)
        return agreed([self.pattern(each.result) for each in overloads])

    def settled(self, given: Type) -> Type:
        """The type of a column that is made of the value."""
        if given.name in (NULL.name, TABLE, KEYWORD):
            return UNKNOWN
        if not given.parts:
            return given.plain
        if given.is_vast:
            return UNKNOWN
        return Type(given.name, given.sizes, tuple(map(self.settled, given.parts)), given.labels, given.alias)

    def stored(self, given: Type) -> Type:
        """The type of a view's or a table's column that is made of the value."""
        return self.settled(given)

    # Conversions

    def cost(self, given: Type, wanted: Type) -> int | None:
        """How far a value is from a parameter's type: 0 for the same, and None where it is not converted."""
        return 0 if given.name in (wanted.name, NULL.name) else None

    def common(self, types: Sequence[Type]) -> Type:
        """What the elements of an array, the arguments of `COALESCE` and the like all become."""
        return agreed([each.plain for each in types if each.name != NULL.name] or types)

    def case(self, results: Sequence[Type]) -> Type:
        """The result of `ELSE` comes last. Where there is none, it is NULL."""
        return self.common(results)

    def stacked(self, types: Sequence[Type]) -> Type:
        """What the branches of a set operation give in one column."""
        return self.common(types)

    def listed(self, types: Sequence[Type]) -> Type:
        """What the rows of `VALUES` give in one column."""
        return self.common(types)

    def joined(self, left: Type, right: Type) -> Type:
        """The column that `USING` makes of two."""
        self.compare("=", left, right)
        return agreed((left, right))

    def cast(self, given: Type, wanted: Type, function: str) -> Type:
        return wanted

    def assign(self, given: Type, wanted: Type) -> None:
        """Checks a value that is written to a column."""

    def condition(self, given: Type) -> None:
        """Checks a value that stands where a truth must."""

    def having(self, given: Type) -> None:
        self.condition(given)

    def sort(self, given: Type) -> None:
        """Checks a key of a query's `ORDER BY`."""
        self.key(given)

    def key(self, given: Type) -> None:
        """Checks a value by which rows are sorted, grouped or told apart."""

    # Operators

    def unary(self, operator: str, operand: Type) -> Type:
        return self.operator(operator, (operand,))

    def binary(self, operator: str, left: Type, right: Type) -> Type:
        return self.operator(operator, (left, right))

    def operator(self, operator: str, operands: tuple[Type, ...]) -> Type:
        site = CallSite(operator, operands)
        overloads = [each for each in self.catalog.overloads(operator) if each.kind is FunctionKind.OPERATOR]
        if not (found := candidates(site, overloads, self.pattern)):
            return UNKNOWN
        result = self.resolve(site, found)
        if result is None and self.rejects(site):
            raise rejections.no_operator(operator, *map(self.shown, operands))
        return UNKNOWN if result is None else result

    def compare(self, operator: str, left: Type, right: Type) -> None:
        """Checks `=`, `<`, `LIKE` or another operator of their precedence. A `NOT` in it is left out."""

    def among(self, left: Type, values: Sequence[Type]) -> None:
        """Checks `IN` with a list."""
        for value in values:
            self.compare("=", left, value)

    # Calls

    def call(self, site: CallSite) -> Type:
        overloads, found = _callable(self, site.name, len(site.arguments), site.parameters, site.is_in_from)
        if not overloads:
            return UNKNOWN
        if not found:
            is_counted = self.knows_counts and not any(site.parameters)  # Options by name are seldom listed.
            if is_counted and not any(each.takes(len(site.arguments)) for each in overloads):
                raise rejections.wrong_count(site.name, len(site.arguments), overloads)
            return UNKNOWN
        if (result := self.resolve(site, found)) is not None:
            return result
        if self.rejects(site):
            shown = [self.shown(argument) for argument in site.arguments]
            raise rejections.no_overload(site.name, shown, [each.overload for each in found])
        # The database may convert what we do not, and the result may be the same whichever it picks.
        return agreed([substituted(each.result, {}) for each in found])

    def overloads(self, site: CallSite) -> Sequence[Overload]:
        """In `FROM`, those that give rows come first. Elsewhere the others do."""
        overloads = [each for each in self.catalog.overloads(site.name) if each.kind not in _NOT_CALLED]
        return [each for each in overloads if (each.kind is FunctionKind.TABLE) == site.is_in_from] or overloads

    def rejects(self, site: CallSite) -> bool:
        """Whether it is an error that no overload fits."""
        return self.knows_overloads and all(argument.is_known for argument in site.arguments)

    def resolve(self, site: CallSite, found: Sequence[Candidate]) -> Type | None:
        """The result of the overload that costs least, the earliest among equals. None where none fits."""
        fitting = [fit for candidate in found if (fit := self._fit(site, candidate))]
        if not fitting:
            return None
        if all(argument.is_known for argument in site.arguments):
            return min(fitting, key=lambda fit: fit[0])[1]
        return agreed([result for _, result in fitting])

    def _fit(self, site: CallSite, candidate: Candidate) -> tuple[int, Type] | None:
        if (match := matched(site.arguments, candidate.formals, self.cost)) is None:
            return None
        try:
            values = {variable: self.common(types) for variable, types in match[1].items() if types}
        except RejectedError:
            return None
        return match[0], substituted(candidate.result, values).plain

    def lambda_parameters(self, function: str, earlier: Sequence[Type], count: int) -> Sequence[Type]:
        """The types of a lambda's parameters, as far as the arguments before it tell them."""
        return ()

    # Arrays, maps and structs

    def array(self, elements: Sequence[Type]) -> Type:
        return array_of(self.common(elements))

    def struct(self, labels: Sequence[str], fields: Sequence[Type]) -> Type:
        """`STRUCT(…)`. A field has an empty label unless it has an alias or is a column."""
        return Type(STRUCT, (), tuple(fields), tuple(labels))

    def bracketed(self, labels: Sequence[str], fields: Sequence[Type]) -> Type:
        """Values in brackets. A label is the name of a column or of a field, or empty."""
        return self.struct([""] * len(fields), fields)

    def row(self, labels: Sequence[str], columns: Sequence[Type]) -> Type:
        """A `FROM` item as one value."""
        return self.struct(labels, columns)

    def element(self, collection: Type) -> Type:
        """What `UNNEST` gives."""
        return collection.parts[0] if collection.name == ARRAY else UNKNOWN

    def subscript(self, base: Type, form: SubscriptForm, index: Type) -> Type:
        if form is SubscriptForm.INDEX and base.name in (ARRAY, MAP):
            return base.parts[-1]
        return base if form is SubscriptForm.SLICE and base.name == ARRAY else UNKNOWN

    def field(self, base: Type, label: str) -> Type:
        return base.field(label) if base.name == STRUCT else UNKNOWN


@lru_cache(maxsize=1024)
def _callable(
    system: TypeSystem, name: str, count: int, parameters: tuple[str, ...], is_in_from: bool
) -> tuple[Sequence[Overload], Sequence[Candidate]]:
    """A function's overloads, and those that take so many arguments, whatever their types."""
    site = CallSite(name, (UNKNOWN,) * count, parameters, is_in_from=is_in_from)
    overloads = system.overloads(site)
    return overloads, candidates(site, overloads, system.pattern)


@lru_cache(maxsize=4096)
def _parsed(system: TypeSystem, text: str) -> Type:
    found = read_type(text, system.dialect, system.named)
    # With no names of its own, a system cannot spell an array or a struct as the dialect does.
    return structs.replace(found, alias=" ".join(text.split())) if found.parts and not system.names else found


@lru_cache(maxsize=4096)
def _pattern(system: TypeSystem, text: str) -> Type:
    def named(name: str, sizes: tuple[int, ...], parts: tuple[Type, ...]) -> Type | None:
        if name.upper() in _LETTER.findall(text):
            return Type(VARIABLE, alias=name.upper())
        # A name that is no type is a family of them, such as `number`, which the system's `cost` knows.
        return UNKNOWN if name == "?" else Type(ANY) if name == ANY else system.named(name, sizes, parts) or Type(name)

    return read_type(text, system.dialect, named)
