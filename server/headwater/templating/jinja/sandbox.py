"""Jinja's sandbox, extended to carry unknown values, to keep to a budget, and to go on after a failure.

It has no loader, so no template reaches a file, and it shows only the objects that the context holds.
"""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import cache, partial, wraps
from types import GeneratorType
from typing import Any

from jinja2 import Undefined, pass_context
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import SandboxedEnvironment

from headwater.model.names import REF_SCHEMA
from headwater.templating.jinja import values
from headwater.templating.jinja.run import CURRENT, MAX_DEPTH
from headwater.templating.jinja.scope import TemplateScope
from headwater.templating.jinja.values import Missing, Unknown, UnknownKind
from headwater.templating.mapped_sql import ExpansionLimitError

_MAX_BITS = 4096
_PADDERS = frozenset(
    {"batch", "center", "expandtabs", "indent", "ljust", "rjust", "round", "slice", "to_bytes", "zfill"}
)
_MULTIPLIERS = frozenset({"expandtabs", "indent", "join", "replace", "sub", "translate", "wordwrap"})
_PRINTERS = frozenset({"%", "format", "format_map", "join", "pprint", "string", "tojson", "toyaml", "as_text"})
_GROWERS = _PADDERS | _MULTIPLIERS | _PRINTERS | {"*", "**"}
_NOT_KNOWN = (Unknown, Undefined)
_RECURSIVE = (Macro, LoopContext)
_SEQUENCES = (str, list, tuple, range)
_COLLECTIONS = (list, tuple, dict)
_SPLITTERS = re.compile(r"r?(?:split|partition)")
_STAND_IN = re.compile(rf"\$\{{|{REF_SCHEMA}")
"""A placeholder or a `ref`: either may stand for a name with any number of parts."""
_WIDTH = re.compile(r"[%:][^\s%{}]{0,3}?(\d{6,})")
_UNLIKELY_TESTS = frozenset(
    {"none", "undefined", "false", "mapping", "eq", "equalto", "==", "sameas", "in", "lt", "le"}
)
_COMPARISONS: dict[str, Callable[[Any, Any], object]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
    "in": lambda item, collection: item in collection,
}


class MacroReturn(BaseException):
    """Carries the value of dbt's `return()` to the macro's caller."""

    def __init__(self, value: object) -> None:
        self.value = value


class Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset({"+", "-", "*", "/", "//", "%", "**"})
    intercepted_unops = frozenset({"+", "-"})

    def __init__(self) -> None:
        super().__init__(
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
            undefined=Missing,
            finalize=_finalize,
            keep_trailing_newline=True,
            optimized=False,
        )
        # The same text must always give the same SQL.
        del self.globals["lipsum"], self.filters["random"]
        self.filters.update(_DBT_FILTERS)
        self.filters = {name: _lenient(name, function) for name, function in self.filters.items()}
        tests: dict[str, Any] = self.tests
        self.tests = {name: _lenient(name, function, is_test=True) for name, function in tests.items()}
        self.filters.update(HOOKS)

    def getattr(self, obj: Any, attribute: str) -> Any:
        return _unknown_member(obj, attribute) if isinstance(obj, _NOT_KNOWN) else super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(argument, Unknown):
            return values.derive(argument, "[key]")
        return _unknown_member(obj, argument) if isinstance(obj, _NOT_KNOWN) else super().getitem(obj, argument)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        kwargs.pop("_loop_vars", None)
        kwargs.pop("_block_vars", None)
        if isinstance(function, _NOT_KNOWN):
            kwargs.pop("caller", None)
            return values.result_of(function, [*args, *kwargs.values()])
        receiver = getattr(function, "__self__", None)
        if isinstance(receiver, str):
            if args[:1] == (".",) and _SPLITTERS.fullmatch(function.__name__) and _STAND_IN.search(receiver):
                return Unknown("name.parts", UnknownKind.DATA, identity=receiver)
            args = tuple(map(_with_placeholders, args))
        elif isinstance(receiver, list):
            CURRENT.get().spend(len(receiver) if function.__name__ == "extend" else 0)
        name = function.name if isinstance(function, Macro) else getattr(function, "__name__", "call")
        receiver = getattr(getattr(function, "__wrapped__", None), "__self__", receiver)
        # A scope holds unknown values that have nothing to do with the call.
        operands = [None if isinstance(receiver, TemplateScope) else receiver, *args, *kwargs.values()]
        call = partial(super().call, context, function, *args, **kwargs)
        if isinstance(function, _RECURSIVE):
            return _attempt(f"macro {name}", partial(run_macro, call), operands)
        return _attempt(name, call, operands)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "+" and isinstance(left, Unknown) != isinstance(right, Unknown):
            known = right if isinstance(left, Unknown) else left
            if isinstance(known, str | list):
                left, right = type(known)(left), type(known)(right)
        return _attempt(operator, lambda: self.binop_table[operator](left, right), [left, right])

    def call_unop(self, context: Context, operator: str, arg: Any) -> Any:
        return _attempt(operator, lambda: self.unop_table[operator](arg), [arg])


@cache
def sandbox() -> Sandbox:
    return Sandbox()


def _unknown_member(owner: Unknown | Undefined, name: object) -> object:
    unknown = owner if isinstance(owner, Unknown) else Unknown(values.label_of(owner), UnknownKind.NAME)
    return values.member_of(unknown, name)


def run_macro(call: Callable[[], object]) -> object:
    run = CURRENT.get()
    if run.depth >= MAX_DEPTH:
        raise ExpansionLimitError(f"its macros nest more than {MAX_DEPTH} deep")
    run.depth += 1
    try:
        return call()
    except MacroReturn as result:
        return result.value
    finally:
        run.depth -= 1


def _attempt(name: str, operation: Callable[[], object], operands: list[object]) -> object:
    """The result of an operation, or an unknown value if it fails."""
    run = CURRENT.get()
    run.spend(_growth(name, operands) if name in _GROWERS else 0)
    try:
        result = operation()
        if isinstance(result, GeneratorType):
            result = list(result)
    except (ExpansionLimitError, RecursionError, MemoryError):
        raise
    except Exception as error:
        if (unknown := values.first_unknown(operands)) is not None:
            return values.derive(unknown, f" {name}({values.describe(operands)})")
        run.failures.append((run.position, f"{name}: {error}"))
        return Unknown(name, UnknownKind.SQL)
    if isinstance(result, _SEQUENCES):
        run.spend(len(result), 0)
    elif isinstance(result, int) and result.bit_length() > _MAX_BITS:
        raise ExpansionLimitError(f"it makes a number of more than {_MAX_BITS} bits")
    return result


def _growth(name: str, operands: list[object]) -> int:
    """About how large the result is, for the operations that could exhaust memory in a single step."""
    if name in _PRINTERS:
        formats = values.describe(operands)
        if name != "join":
            return sum(int(width[:12]) for width in _WIDTH.findall(formats))
    number = max((abs(operand) for operand in operands if isinstance(operand, int)), default=0)
    sizes = sorted(len(operand) for operand in operands if isinstance(operand, _SEQUENCES))
    if name == "*":
        return number * sizes[-1] if sizes else 0
    if name == "**":
        return operands[1] * number.bit_length() if isinstance(operands[1], int) else 0
    if name == "replace" and all(isinstance(operand, str) for operand in operands[:3]) and len(operands) > 2:
        return str(operands[0]).count(str(operands[1])) * len(str(operands[2]))
    if name in _PADDERS:
        return number * (str(operands[0]).count("\n") + 1 if name == "indent" else 1)
    return sizes[-1] * sizes[-2] // 8 if len(sizes) > 1 else 0


def _with_placeholders(argument: object) -> object:
    """The methods of a string take only strings."""
    if isinstance(argument, list):
        return [str(item) if isinstance(item, Unknown) else item for item in argument]
    return str(argument) if isinstance(argument, Unknown) else argument


def _lenient(name: str, function: Callable[..., object], *, is_test: bool = False) -> Callable[..., object]:
    """A filter or a test that passes an unknown value on."""
    first = int(hasattr(function, "jinja_pass_arg"))

    @wraps(function)
    def apply(*args: object, **kwargs: object) -> object:
        value, *rest = operands = [*args[first:], *kwargs.values()]
        if not isinstance(value, Unknown):
            return _attempt(name, lambda: function(*args, **kwargs), operands)
        if name in values.SAME_NAME and not is_test:
            return value
        if name in ("default", "d") and rest and values.is_only_a_name(value):
            return rest[0]
        likely = not (is_test and name in _UNLIKELY_TESTS)
        return values.derive(value, f"|{name}({values.describe(rest)})", likely=likely)

    return apply


def _text(value: object) -> str:
    if isinstance(value, _COLLECTIONS):
        values.describe([value])
    return str(value)


@pass_context
def _finalize(context: Context, value: object) -> str:
    text = value if type(value) is str else _text(value)
    CURRENT.get().spend(len(text))
    return text


def _as_bool(value: object) -> object:
    return {"true": True, "false": False}.get(value.strip().lower(), value) if isinstance(value, str) else value


def _as_number(value: Any) -> object:
    return value if not isinstance(value, str) else float(value) if "." in value else int(value)


_DBT_FILTERS: dict[str, Callable[..., object]] = {
    "as_bool": _as_bool,
    "as_number": _as_number,
    "as_native": lambda value: value,
    "as_text": str,
    "is_list": lambda value: isinstance(value, list),
}


# The compiler turns constructs into these filters, whose names no template can spell.


def _seeks_query(_: None) -> bool:
    run = CURRENT.get()
    return run.seeks_query and not run.has_sql


def _loop(items: Iterable[object], width: int, weight: int) -> Iterator[object]:
    """The items of a loop that unpacks each into `width` names, and holds `weight` characters of text."""
    run = CURRENT.get()
    if not isinstance(items, Iterable):
        run.failures.append((run.position, f"cannot loop over {items}"))
        items = Unknown("loop", UnknownKind.DATA)
    for item in items:
        run.spend(weight)
        yield _unpack(item, width)


def _unpack(value: object, width: int) -> object:
    if width and isinstance(value, Unknown):
        return [values.derive(value, f"[{index}]") for index in range(width)]
    return value


def _concatenate(parts: list[object]) -> str:
    texts = [_text(part) for part in parts]
    CURRENT.get().spend(sum(map(len, texts)))
    return "".join(texts)


def _compare(left: object, name: str, right: object) -> object:
    if type(left) is str and type(right) is str:  # It cannot fail.
        CURRENT.get().spend()
        return _COMPARISONS[name](left, right)
    if isinstance(right, Unknown) and name == "in":
        return values.derive(right, f" has {values.describe([left])}")
    if isinstance(left, Unknown) and name not in ("eq", "ne") and not isinstance(right, Sized):
        return values.derive(left, f" {name} {values.describe([right])}", likely=name.startswith("gt"))
    return _attempt(name, lambda: _COMPARISONS[name](left, right), [left, right])


def _slice(value: Any, *bounds: Any) -> object:
    return _attempt("slice of", lambda: value[slice(*bounds)], [value, *bounds])


def _unknown_filter(value: object, name: str) -> Unknown:
    if isinstance(value, Unknown):
        return values.derive(value, f"|{name}")
    return Unknown(name, identity=f"{values.describe([value])}|{name}")


def _include(names: object, origin: str, context: Context | None, is_optional: bool, is_traced: bool) -> object:
    if library := CURRENT.get().library:
        return library.include(names, origin, context, is_optional=is_optional, is_traced=is_traced)
    return Unknown("include", UnknownKind.SQL)


def _import(name: object, origin: str, context: Context | None, alias: str) -> object:
    library = CURRENT.get().library
    return library.module(name, origin, context, alias) if library else Unknown(alias, UnknownKind.NAME)


def _imported(module: object, name: str) -> object:
    member = module[name] if isinstance(module, values.LazyObject) else module
    return Unknown(name, UnknownKind.NAME) if isinstance(member, Unknown) and values.is_only_a_name(member) else member


HOOKS: dict[str, Callable[..., object]] = {
    "<seeks query>": _seeks_query,
    "<loop>": _loop,
    "<unpack>": _unpack,
    "<concatenate>": _concatenate,
    "<compare>": _compare,
    "<slice>": _slice,
    "<unknown filter>": _unknown_filter,
    "<include>": _include,
    "<import>": _import,
    "<imported>": _imported,
    "<unknown sql>": lambda name: Unknown(name, UnknownKind.SQL),
}
