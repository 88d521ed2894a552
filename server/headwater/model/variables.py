"""The ids under which the values of variables are kept. Each is a small relation that lineage looks through."""

from hashlib import blake2b

from msgspec import Struct

VARIABLE_PREFIX = "variable:"
WHOLE_VALUE = ""
"""The column by which an edge reads all of a variable."""
RUNS = "\0runs"
"""Stands for how often a statement runs: a variable with the cursors of the loops around it, and a parameter of every
routine. As a column of a variable it has no value, so that only what picks that variable's rows counts."""

_PARAMETER, _OUTPUT, _SHARED = (f"{VARIABLE_PREFIX}{kind}/" for kind in ("parameter", "output", "shared"))
_POSITION = "#"


class Signature(Struct, frozen=True, gc=False):
    """The keys of a routine's parameters."""

    keys: tuple[str, ...] = ()
    inputs: frozenset[str] = frozenset()
    outputs: frozenset[str] = frozenset()
    variadic: str = ""
    """The one that takes all further arguments."""
    returns_cursor: bool = False

    def key_of(self, position: int, named: str) -> str:
        """The parameter that an argument is for, or empty."""
        return named or "".join(self.keys[position : position + 1]) or self.variadic


NO_PARAMETERS = Signature()


def is_variable(relation: str) -> bool:
    return relation.startswith(VARIABLE_PREFIX)


def variable_name(variable: str) -> str:
    return variable.rpartition(":")[2]


def assignment_id(stem: str, key: str) -> str:
    """The value that one statement gives to one variable."""
    return f"{stem}:{key}"


def join_id(members: tuple[str, ...], key: str) -> str:
    """Any of several values of one variable."""
    return assignment_id(f"{VARIABLE_PREFIX}join/{short_digest(' '.join(members))}", key)


def short_digest(text: str, more: bytes = b"") -> str:
    return blake2b(text.encode(errors="surrogatepass") + more, digest_size=8).hexdigest()


def parameter_id(routine: str, key: str) -> str:
    """All that calls give to a parameter."""
    return assignment_id(_PARAMETER + routine, key)


def output_stem(routine: str) -> str:
    """For what a routine hands back in its parameters."""
    return _OUTPUT + routine


def shared_id(scope: str, key: str) -> str:
    """All that is given to a variable that several routines see, as one of a package is."""
    return assignment_id(_SHARED + scope, key)


def session_id(key: str, *, in_routines: bool) -> str:
    """All that routines, or else scripts, give to a variable of the connection."""
    return shared_id("@routines" if in_routines else "@scripts", key)


def is_session_key(key: str) -> bool:
    return key.startswith("@") and not key.startswith("@@")


def routine_taking(relation: str) -> str:
    """The id of the routine whose parameter this is, or empty."""
    return relation[len(_PARAMETER) :].rpartition(":")[0] if relation.startswith(_PARAMETER) else ""


def routine_giving(relation: str) -> str:
    """The id of the routine whose output this is, or empty."""
    return relation[len(_OUTPUT) :].rpartition(":")[0] if relation.startswith(_OUTPUT) else ""


def is_from_elsewhere(relation: str) -> bool:
    """Whether it is a variable that other routines give its value."""
    return relation.startswith((_PARAMETER, _OUTPUT, _SHARED))


def field_at(position: int, key: str) -> str:
    """The column by which an edge reads a record by position. The key is a guess, for where positions are not known."""
    return f"{_POSITION}{position}{_POSITION}{key}"


def position_in(column: str) -> tuple[int, str] | None:
    """The inverse of `field_at`."""
    position, has_key, key = column.removeprefix(_POSITION).partition(_POSITION)
    return (int(position), key) if column.startswith(_POSITION) and has_key and position.isdecimal() else None
