"""The types of operators and calls, the special forms among them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from msgspec import structs

from headwater.datatypes import rejections
from headwater.datatypes.overloads import CallSite, Candidate, agreed, candidates
from headwater.datatypes.postgres import extensions, spelling
from headwater.datatypes.postgres.casts import (
    INTERNAL_NAMES,
    QUOTED,
    TEXT,
    Context,
    base,
    common_type,
    converts,
    is_sure,
    is_untyped,
    key,
)
from headwater.datatypes.postgres.resolution import Fit, best_fits, category
from headwater.datatypes.postgres.values import WRITTEN_ROW, ValueRules
from headwater.datatypes.rejections import RejectedError
from headwater.datatypes.system import NULL
from headwater.dialects.signatures import Catalog, FunctionKind, Overload
from headwater.model.problems import Code
from headwater.model.types import KEYWORD, STRUCT, TABLE, UNKNOWN, Type

_MATCHES = {"LIKE": "~~", "ILIKE": "~~*", "SIMILAR TO": "~"}
_ORDERED = "within_group"
"""The name of the parameter that stands for the key of `WITHIN GROUP`."""
_CLOCKS = ("CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP")
_QUANTITIES = "NDT"
"""The categories of numbers, dates and intervals."""


class System(ValueRules):
    knows_counts = True
    knows_overloads = True

    # Operators

    def unary(self, operator: str, operand: Type) -> Type:
        if operator == "AT LOCAL":
            return self.call(CallSite("TIMEZONE", (operand,)))
        return self.operator(operator, (operand,))

    def binary(self, operator: str, left: Type, right: Type) -> Type:
        if operator == "AT TIME ZONE":
            return self.call(CallSite("TIMEZONE", (right, left)))
        # A placeholder between two operands is read as `?` too.
        return self.operator(operator, (left, right)) if left.name or operator != "?" else UNKNOWN

    def operator(self, operator: str, operands: tuple[Type, ...]) -> Type:
        return agreed([fit.result for fit in self._operators(operator, operands)])

    def _operators(self, operator: str, operands: tuple[Type, ...]) -> list[Fit]:
        site = CallSite(_MATCHES.get(operator, operator), operands)
        if any(each.alias and not each.name for each in operands):
            return []  # An extension's type brings operators of its own.
        fits = self._fits(site, is_operator=True)
        if not fits and all(map(is_sure, operands)) and extensions.is_closed_operator(site.name, operands):
            raise self._doubted(rejections.no_operator(operator, *map(self.shown, operands)), site)
        return fits

    def compare(self, operator: str, left: Type, right: Type) -> None:
        if NULL.name in (left.name, right.name) and operator == "=":
            return  # It may stand for `IS DISTINCT FROM NULL`, which needs no operator.
        if WRITTEN_ROW not in (left.value, right.value) or STRUCT not in (left.name, right.name):
            if QUOTED in (left.name, right.name):
                self._operators(operator, (left, right))
            else:
                _compare_plain(self, operator, left.plain, right.plain)
        elif left.value == right.value and operator != "OVERLAPS":
            for pair in zip(left.parts, right.parts, strict=False):
                self.compare(operator, *pair)

    def among(self, left: Type, values: Sequence[Type]) -> None:
        """The values are first tried as one array, which may be of a wider type than the left side."""
        wider = common_type([left, *values])
        if wider == UNKNOWN or left.name == STRUCT:
            values = [value for value in values if not is_untyped(value) and not is_untyped(left)]
        elif isinstance(wider, Type):
            with suppress(RejectedError):
                for value in values:
                    self.read(value, wider)
                return self.compare("=", left, wider)
        return super().among(left, values)

    # Calls

    def call(self, site: CallSite) -> Type:
        if site.name == "EXTRACT" and site.arguments and site.arguments[0].name == KEYWORD:
            site = site._replace(arguments=(Type(QUOTED), *site.arguments[1:]))
        result = self._special_form(site)
        if result is None:
            result = self._called(site)
        if result.name not in (STRUCT, TABLE) or (result.name == TABLE) == site.is_in_from:
            return result
        # In `FROM` a row is spread into columns, and elsewhere it is one value.
        alike = structs.replace(result, name=TABLE if site.is_in_from else STRUCT, alias="")
        return alike if result.parts else UNKNOWN

    def _special_form(self, site: CallSite) -> Type | None:
        match site.name, site.arguments:
            case "COALESCE" | "GREATEST" | "LEAST", (_, *_):
                return self.common(site.arguments)
            case "NULLIF", (left, right):
                return self._nullif(left, right)
            case "ARRAY", (element,):
                return self.array([element])
            case "UNNEST", (_, _, *_):  # In `FROM`, it takes several arrays.
                return UNKNOWN
            case "ROW", fields:  # A value of no known type may be `t.*`, which is several.
                known = fields if all(each.name for each in fields) else ()
                return self.struct([""] * len(known), known)
            case name, (precision,) if name in _CLOCKS and (precision.value or "").isdecimal():
                return structs.replace(self.keyword(name), sizes=(min(int(precision.value or 0), 6),))
            case name, (given,) if name.lower() in INTERNAL_NAMES and name != "JSON":
                return self._conversion(site, given, Type(INTERNAL_NAMES[name.lower()]))
        return None

    def _nullif(self, left: Type, right: Type) -> Type:
        """It gives the first value as `=` takes it."""
        if STRUCT in (left.name, right.name):
            return UNKNOWN
        taken = agreed([base(fit.formals[0]) for fit in self._operators("=", (left, right))])
        return left.plain if key(taken) == key(left) and not left.alias else taken

    def _conversion(self, site: CallSite, given: Type, wanted: Type) -> Type | None:
        """A type's name may be called to cast a value, or to read the field of a row that has its name."""
        if given.name == STRUCT or not converts(given, wanted, Context.EXPLICIT):
            return None
        return wanted if given.name or extensions.is_built_in(site.name) else UNKNOWN

    def _called(self, site: CallSite) -> Type:
        overloads = [each for each in self.catalog.overloads(site.name) if each.kind is not FunctionKind.KEYWORD]
        if not overloads:
            return UNKNOWN
        if site.ordered or any(map(_is_ordered_set, overloads)):
            site = self._with_ordered(site, overloads)
        if fits := self._fits(site, is_operator=False):
            return agreed([fit.result for fit in fits])
        # `f(row)` may stand for `row.f`.
        if not extensions.is_built_in(site.name) or [each.name for each in site.arguments] == [STRUCT]:
            return UNKNOWN
        count = len(site.arguments)
        if not any(each.takes(count) for each in overloads):
            raise self._doubted(rejections.wrong_count(site.name, count, overloads), site)
        names = {"", *(formal.name.lower() for each in overloads for formal in each.formals)}
        if stray := next((each for each in site.parameters if each.lower() not in names), None):
            raise RejectedError(f'{site.name.lower()}() has no parameter "{stray}"', "", Code.WRONG_ARGUMENTS)
        found = [each.overload for each in candidates(site, overloads, self.pattern)]
        if found and all(map(is_sure, site.arguments)):
            raise self._doubted(rejections.no_overload(site.name, list(map(self.shown, site.arguments)), found), site)
        return UNKNOWN

    def _with_ordered(self, site: CallSite, overloads: Sequence[Overload]) -> CallSite:
        """The keys of `WITHIN GROUP` are the last arguments."""
        name = site.name.lower()
        if not site.ordered and name.startswith("percentile"):
            raise RejectedError(f"{name}() needs WITHIN GROUP", "", Code.WRONG_ARGUMENTS)
        takes_keys = any(_is_ordered_set(each) or each.kind is FunctionKind.WINDOW for each in overloads)
        if not takes_keys and extensions.is_built_in(site.name):
            hint = "Write ORDER BY after its last argument."
            raise RejectedError(f"{name}() takes no WITHIN GROUP", hint, Code.WRONG_ARGUMENTS)
        return site._replace(arguments=(*site.arguments, *site.ordered), parameters=())

    def _fits(self, site: CallSite, is_operator: bool) -> list[Fit]:
        fits = _chosen(self.catalog, _without_values(site), is_operator)
        if not (is_operator or any(map(is_untyped, site.arguments))) or not all(map(is_sure, site.arguments)):
            return fits
        # Other ties may come only from our having several versions and extensions at once.
        is_open = len({fit.declared for fit in fits if all(map(_is_quantity, site.arguments, fit.declared))}) > 1
        if len(fits) == 1 and (is_operator or extensions.is_built_in(site.name)):
            is_open = UNKNOWN in fits[0].formals  # Nothing gives a polymorphic parameter its type.
            for given, wanted in zip(site.arguments, fits[0].formals, strict=True):
                self.read(given, wanted)
        if is_open:
            shown = [self.shown(each) for each in site.arguments]
            name = site.name.lower()
            call = f" {name} ".join(["", *shown][-2:]).strip() if is_operator else f"{name}({', '.join(shown)})"
            hint = "Cast the constant." if any(map(is_untyped, site.arguments)) else "Cast one side."
            raise RejectedError(f"{call} could mean several things", hint)
        return fits

    def _doubted(self, rejection: RejectedError, site: CallSite) -> RejectedError:
        for relative, catalog in extensions.RELATIVES.items():
            if _chosen(catalog, _without_values(site), not site.name.isidentifier()):
                rejection.doubt = f"It is valid in {relative}."
        return rejection


@lru_cache(maxsize=1024)
def _compare_plain(system: System, operator: str, left: Type, right: Type) -> None:
    """Only a string's value is checked, so the many numbers that a column is compared with count as one."""
    system.operator(operator, (left, right))


def _without_values(site: CallSite) -> CallSite:
    return CallSite(site.name, tuple([each.plain for each in site.arguments]), site.parameters)


@lru_cache(maxsize=4096)
def _chosen(catalog: Catalog, site: CallSite, is_operator: bool) -> list[Fit]:
    """`=` alone has some seventy overloads, and the same few pairs of types come up again and again."""
    found = _candidates(catalog, site._replace(arguments=(UNKNOWN,) * len(site.arguments)), is_operator)
    return best_fits(site.arguments, found, is_operator)


@lru_cache(maxsize=1024)
def _candidates(catalog: Catalog, site: CallSite, is_operator: bool) -> list[Candidate]:
    overloads = [
        each
        for each in catalog.overloads(site.name)
        if each.kind is not FunctionKind.KEYWORD and (each.kind is FunctionKind.OPERATOR) == is_operator
    ]
    return candidates(site, overloads, spelling.pattern)


def _is_ordered_set(overload: Overload) -> bool:
    return bool(overload.formals) and overload.formals[-1].name == _ORDERED


def _is_quantity(given: Type, wanted: Type) -> bool:
    """Whether the parameter takes a number, a date or an interval, or a constant for their units or formats."""
    return category(wanted) in _QUANTITIES or (wanted == TEXT and given.name == QUOTED)
