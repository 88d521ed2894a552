"""The call of a built-in function that reads a table or a query, as its row in `dialects/table_functions.py` says."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile

from msgspec.structs import replace

from headwater.base.patterns import lazy_pattern
from headwater.dialects.table_functions import TableFunction
from headwater.model.names import Name, TableName
from headwater.model.problems import Reach
from headwater.model.queries import (
    Alias,
    ColumnRef,
    ColumnSpec,
    Crosstab,
    CteRef,
    DerivedTable,
    DynamicSql,
    Expression,
    FileSource,
    FromItem,
    Item,
    Join,
    Joined,
    JoinKind,
    PassThrough,
    Star,
    StructValue,
    TableRef,
)
from headwater.model.trees import column_item
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import values as expressions
from headwater.syntax.expressions.calls import implied_call
from headwater.syntax.faults import Unparsable, unanalysed
from headwater.syntax.lexer import string_interior
from headwater.syntax.words import PLACEHOLDERS, STRING, is_name

SourceReader = Callable[[Cursor, bool], FromItem]

_INPUT_ROLES = ("table", "name", "pattern", "sql", "source")
_ROLES = (*_INPUT_ROLES, "schema", "categories", "server", "_")
_CAPTURE_FUNCTION = lazy_pattern(r"(?P<function>fn_cdc_get_\w{3}_changes_)(?:(?P<schema>[^_]+)_)?(?P<table>.+)", re.I)
_SERVER_NAME = lazy_pattern(r"[\w-]+(?:\.[\w-]+){2}(?<![.\d]\d)|[^\W\d][\w-]*")
"""A name, or the path of a BigQuery connection. Any other string may hold a password."""
_SIMPLE_PATTERN = lazy_pattern(r"(\^?)((?:\w|(?:\.|\\d|\[[\w-]+\])(?:[*+]|\{[\d,]+\})?)+)(\$?)")
_PARAMETER = lazy_pattern(r"(?<=[{|])\w+")


def table_call(cursor: Cursor, name: TableName, inside: Cursor, read_source: SourceReader) -> FromItem | None:
    """None where it is no such call. `cursor` stands after the brackets, and is left before the alias."""
    functions = cursor.context.dialect.table_functions
    capture = _CAPTURE_FUNCTION.fullmatch(name.last.text)
    words = [
        *(part.text.lower() for part in name.parts[-2:-1]),
        (capture["function"] if capture else name.last.text).lower(),
    ]
    function = functions.get(".".join(words))
    if function is None and (function := functions.get(words[-1])) and not function.is_in_any_schema:
        return None
    if function is None or inside.word == "BULK" or inside.peek() == "=":
        return None
    call = _TableCall(function, name, inside, read_source)
    if capture:
        return call.passing(call.captured(capture), is_guess=True)
    if cursor.take("."):  # As in `OPENDATASOURCE(…).db.dbo.t`.
        start = cursor.at
        cursor.table_name()
        call.given["name"] = cursor.between(start, cursor.at)
    return call.read()


class _TableCall:
    def __init__(self, function: TableFunction, name: TableName, inside: Cursor, read_source: SourceReader) -> None:
        self._function = function
        self._name = name
        self._span = name.parts[0].start, name.last.end
        self._context = inside.context
        self._read_source = read_source
        self._roles: dict[str, str] = {}
        self.given: dict[str, Cursor] = {}
        self._others: list[Cursor] = []
        self._match([entry for entry in inside.split() if entry.word not in ("TRUE", "FALSE")])

    @property
    def _inputs(self) -> list[str]:
        return [each for each, role in self._roles.items() if role in _INPUT_ROLES and each in self.given]

    def _match(self, entries: list[Cursor]) -> None:
        written, due = self._function.parameters.split(), []
        for each in written:
            if len(entries) >= len(written) or not each.startswith("?"):
                parameter, _, role = each.lstrip("?").partition(":")
                self._roles[parameter] = role or parameter
                due.append(parameter)
        for entry in entries:
            if entry.peek() in ("=>", ":="):
                parameter = entry.token.text.lower()
                entry.at += 2
            else:
                if due[:1] == ["schema"] and _holds_table(entry, is_last=entry is entries[-1]):
                    del due[0]
                parameter = due.pop(0) if due else ""
            if parameter in self._roles:
                self.given[parameter] = entry
            if self._roles.get(parameter) not in _ROLES and parameter not in _PARAMETER.findall(self._function.columns):
                self._others.append(entry)

    def read(self) -> FromItem | None:
        tables = [self.given.get(each) for each, role in self._roles.items() if role == "table"]
        if not all(entry and _is_table(entry) for entry in tables):
            return None
        server = self._server()
        sources = [self._source(self.given[each], self._roles[each], server) for each in self._inputs]
        if not sources or sources[0] is None:
            problem = unanalysed(*self._span, f"it is not known what {self._name.last.text} reads")
            self._context.skipped(Unparsable(problem), Reach.ITSELF)
            return FileSource()
        if self._function.is_crosstab:
            return self._crosstab(sources[0])
        if len(tables) < 2 or None in sources:
            return self.passing(sources[0], is_guess=server is not None)
        first, *others = (
            replace(source, alias=Alias(self._implied(label)))
            for label, source in zip(self._inputs, sources, strict=True)
            if isinstance(source, TableRef | CteRef | DerivedTable)
        )
        return self.passing(Joined(first, tuple(Join(JoinKind.INNER, other) for other in others)), is_guess=False)

    def passing(self, source: FromItem, *, is_guess: bool) -> PassThrough:
        items = tuple([item for entry in self._function.columns.split() for item in self._items(entry)])
        # The other arguments of a remote call only say how to connect.
        values = () if "server" in self.given else tuple(map(_value, self._others))
        return PassThrough(self._name.last, source, items, values, is_guess, self._function.is_uneven)

    def captured(self, found: re.Match[str]) -> TableRef:
        """By default, the functions of a captured table are named after its schema and itself."""
        start = self._name.last.start + (self._name.last.end - self._name.last.start > len(found.string))
        parts = (
            Name(found[part], self._context.key(found[part]), start + found.start(part), start + found.end(part))
            for part in ("schema", "table")
            if found[part]
        )
        self._context.tables.append(name := TableName(tuple(parts)))
        return TableRef(name)

    def _crosstab(self, source: FromItem) -> Crosstab:
        second = self.given.get("categories")
        has_query = second is not None and not second.text.isdecimal()
        columns = tuple([ColumnSpec(self._implied(each)) for each in self._function.columns.split()])
        return Crosstab(self._name.last, source, self._query(second, None) if second and has_query else None, columns)

    # What it reads

    def _server(self) -> Name | None:
        """It qualifies the names in the other database, which are thereby told from those of this one."""
        entry = self.given.get("server")
        if entry is None and self._function.dialect is None:
            return None
        text = self._name.parts[-3].text if len(self._name.parts) > 2 else ""
        if entry and len(entry) == 1 and entry.word not in PLACEHOLDERS:
            text = self._context.value(entry.at)
        is_plain = _SERVER_NAME.fullmatch(text) and ("." not in text or self._context.dialect.path_names)
        return self._implied(text.rpartition(".")[2] if is_plain else "remote")

    def _source(self, entry: Cursor, role: str, server: Name | None) -> FromItem | None:
        context = self._context
        if role == "sql" or (role == "source" and entry.word == STRING):
            return self._query(entry, server)
        if role == "pattern":
            name = self._pattern(entry)
        elif entry.word == STRING:
            name = entry.name_in_strings()
        elif entry.opens_query() or (entry.peek() == "(" and entry.word != "TABLE"):
            return self._read_source(entry, False)
        else:
            if entry.peek() and entry.peek() != ".":
                entry.take_any(("TABLE", "CHANGES", "VERSION"))
            if entry.starts_query() or (entry.word == "(" and (entry := entry.group()).starts_query()):
                return DerivedTable(context.read_query(entry))
            name = entry.table_name() if is_name(entry.word) else None
        if name is None or (entry.word != STRING and entry.script.scope.declares(name.parts[0]) and role != "table"):
            return None
        schema = next((self.given.get(each) for each, own in self._roles.items() if own == "schema"), None)
        if schema and len(schema) == 1 and context.value(schema.at):
            name = TableName((self._name_at(schema), *name.parts))
        if server:
            name = TableName((replace(server, start=name.parts[0].start, end=name.parts[0].start), *name.parts))
        if context.names_cte(name, entry.at):
            return CteRef(name.last)
        context.tables.append(name)
        return TableRef(name)

    def _query(self, entry: Cursor, server: Name | None) -> DerivedTable:
        self._context.runs_text = True
        return DerivedTable(DynamicSql(expressions.value(entry), *entry.span, (), server, self._function.dialect))

    def _pattern(self, entry: Cursor) -> TableName | None:
        """A regular expression as a name with stars, where that says about the same."""
        found = _SIMPLE_PATTERN.fullmatch(self._context.value(entry.at)) if entry.word == STRING else None
        if found is None:
            return None
        text = re.sub(r"(?:\\d|\[.*?\]|\{.*?\}|\W)+", "*", f"{found[1] or '*'}{found[2]}{found[3] or '*'}".strip("^$"))
        return TableName((Name(text, self._context.key(text), *entry.span),))

    # What it gives

    def _items(self, entry: str) -> Iterator[Item]:
        at = self._span[1]
        output, _, sources = entry.partition("<")
        if output.startswith("*"):
            left_out = (each for each in self._sources(output[2:]) if isinstance(each, ColumnRef))
            yield Item(Star(at, at, exclude=tuple(left_out)), at, at)
        elif output.endswith(".*"):
            row = self._implied(output[:-2])
            yield Item(StructValue((Item(Star(at, at, (row,)), at, at),)), at, at, row)
        elif output.startswith("{"):
            parameter, _, suffix = output.partition("}")
            for column in self._sources(parameter + "}"):
                if not isinstance(column, ColumnRef):
                    yield self._made((column,), None)
                else:
                    yield self._made((column,), column.parts[-1].text + suffix) if suffix else column_item(column.parts)
        elif output.endswith("..."):
            operands = tuple(self._sources(sources))
            yield from (self._made(operands, name) for name in self._names_starting(output[:-3].upper()))
            yield self._made(operands, None)
        else:
            yield self._made(tuple(self._sources(sources)), output)

    def _made(self, operands: tuple[Expression, ...], name: str | None) -> Item:
        value = implied_call(self._context, self._name.last.text.upper(), operands, *self._span)
        return Item(value, *self._span, self._implied(name) if name else None, is_open=name is None)

    def _names_starting(self, prefix: str) -> list[str]:
        """Only the model knows these columns, so the statement's own words name those that it uses."""
        context, words = self._context, self._context.words
        found = {word: at for at, word in enumerate(words) if word.startswith(prefix)} if prefix else {}
        aliases = {word for at, word in enumerate(words) if word in found and words[at - 1] == "AS"}
        return [context.value(at) for word, at in found.items() if word not in aliases]

    def _sources(self, sources: str) -> Iterator[Expression]:
        at = self._span[1]
        for source in filter(None, sources.split(",")):
            if not source.startswith("{"):
                yield Star(at, at) if source == "*" else ColumnRef((self._implied(source),))
                continue
            choices = source[1:-1].split("|")
            # Of several tables, a parameter names columns of the one before it.
            before = takewhile(choices[0].__ne__, self._roles) if len(self._inputs) > 1 else ()
            owners = [each for each in before if each in self._inputs]
            entry = next((self.given[each] for each in choices if each in self.given), None)
            yield from self._columns(entry.copy(), tuple(map(self._implied, owners[-1:]))) if entry else ()

    def _columns(self, entry: Cursor, qualifier: tuple[Name, ...]) -> Iterator[Expression]:
        """Those that an argument names: `a`, `'a'`, `DESCRIPTOR(a, b)`, `['a', 'b']` or `[('a', 'linear')]`."""
        if entry.peek() in ("(", "["):
            entry.take_any(("DESCRIPTOR", "ARRAY", "STRUCT"))
        if entry.word in ("(", "["):
            is_pair = entry.word == "(" and entry.peek() == STRING and entry.previous != "ARRAY"
            for each in entry.group().split()[: 1 if is_pair else None]:
                yield from self._columns(each, qualifier)
        elif entry.word == STRING:
            yield ColumnRef((*qualifier, self._name_at(entry)))
        elif entry.word != "NULL":
            is_column = is_name(entry.word) and entry.previous != "=>"
            yield expressions.value(entry) if is_column else Star(self._span[1], self._span[1], qualifier)

    def _name_at(self, entry: Cursor) -> Name:
        """A string's quotes are no part of it, so that a rename leaves them."""
        if entry.word != STRING:
            return self._context.name(entry.at)
        start, end, _ = string_interior(
            self._context.text, *self._context.span(entry.at, entry.at + 1), self._context.dialect
        )
        text = self._context.value(entry.at)
        return Name(text, self._context.key(text), start, end)

    def _implied(self, text: str) -> Name:
        return self._context.script.implied(text, self._span[1])


def _is_table(entry: Cursor) -> bool:
    return entry.opens_query() or (entry.word == "TABLE" and (is_name(entry.peek()) or entry.peek() == "("))


def _holds_table(entry: Cursor, is_last: bool) -> bool:
    """Whether a whole name stands where its qualifier could."""
    return is_last or entry.peek() == "." or (entry.word == STRING and "." in entry.text)


def _value(entry: Cursor) -> Expression:
    entry.take_any(("DESCRIPTOR",))
    return expressions.value(entry)
