"""Dataform's own functions, such as `ref` and `when`, for one run of one action."""

import re
from collections.abc import Mapping, Sequence

from headwater.sources.dataform.actions import Action
from headwater.sources.dataform.constants import Array, Constants, Piece, String, Text, Value, plain
from headwater.sources.dataform.javascript import Tokens, split
from headwater.sources.dataform.project import CONFIG, Target

_FUNCTION = re.compile(r"(?:(?P<owner>[\w$]+)\.)?(ref|resolve|self|name|schema|database|when|incremental)")


class Context(Constants):
    def __init__(self, source: str, action: Action, known: Mapping[str, str], targets: Sequence[Target]) -> None:
        super().__init__(source, action.names, known)
        self.is_incremental = False
        self.guess = True
        """What each unknown condition is taken to be."""
        self.has_guessed = False
        self.references: set[int] = set()
        """Where each `ref` that was worked out ends."""
        self._action = action
        self._targets = targets
        self._quote = "`" if known.get(f"{CONFIG}warehouse", "bigquery") == "bigquery" else '"'

    def call(self, name: str, arguments: list[Tokens], start: int, end: int) -> Value:
        found = _FUNCTION.fullmatch(name)
        is_own = found and found["owner"] in (None, "c", "ctx", "context", *self.parameters)
        match found[2] if found and is_own else "", arguments:
            case "incremental", []:
                return self.is_incremental
            case "when", [condition, then, *otherwise]:
                value = self.choice(condition, then, otherwise[0] if otherwise else ())
                return String(()) if value is None else value
            case (("ref" | "resolve"), [_, *_]):
                self.references.add(end)
                return self.reference([self.value(each) for each in arguments], start, end)
            case "self", []:
                return String((Piece(plain(self.own_name(start, end, self._action.setting("name"))), start, end),))
            case (("database" | "schema" | "name") as part, []):
                parts = dict(zip(("database", "schema", "name"), self._final(target_of(self._action)), strict=True))
                return String((Piece(parts[part] or f"${{{part}}}", start, end),))
        return super().call(name, arguments, start, end)

    def choice(self, condition: Tokens, then: Tokens, otherwise: Tokens) -> Value:
        return self.value(then if self._truth(condition) else otherwise)

    def _truth(self, condition: Tokens) -> bool:
        for sign, combine in (("||", any), ("&&", all)):
            if len(operands := split(condition, sign)) > 1:
                return combine(map(self._truth, operands))
        if len(split(condition, "!=", "!==")) > 1:
            self.has_guessed = True
            return not self.guess
        if condition and condition[0].text == "!":
            return not self._truth(condition[1:])
        if len(condition) == 1 and condition[0].kind == "(":
            return self._truth(condition[0].inside)
        if isinstance(value := self.value(condition), bool):
            return value
        self.has_guessed = True
        return self.guess

    def own_name(self, start: int, end: int, name: Text) -> Text:
        return self._table(target_of(self._action), name, start, end)

    def reference(self, values: list[Value], start: int, end: int) -> String:
        first = values[0]
        if isinstance(first, dict):
            values = [first.get("database", first.get("project")), first.get("schema", first.get("dataset"))]
            values.append(first.get("name"))
        elif isinstance(first, Array) and first.items:
            values = first.items
        *qualifiers, name = [() if each is None else self.as_text(each, start, end) for each in [None, None, *values]]
        wanted = Target(plain(qualifiers[-2]), plain(qualifiers[-1]), plain(name) or "${?name}", "declaration")
        fitting = {each for each in self._targets if each.name == wanted.name and self._fits(each, wanted)}
        if len(fitting) == 1:
            return String(self._table(fitting.pop(), name, start, end))
        # JavaScript may make it, in any schema.
        return String(self._written((wanted.database, wanted.schema or "${schema}", wanted.name), name, start, end))

    def _fits(self, target: Target, wanted: Target) -> bool:
        database, schema = self._qualifiers(target)
        return wanted.database in ("", database) and wanted.schema in ("", schema)

    def _qualifiers(self, target: Target) -> tuple[str, str]:
        schema = target.schema or (self._setting("assertionSchema") if target.type == "assertion" else "")
        return target.database or self._setting("defaultDatabase"), schema or self._setting("defaultSchema")

    def _final(self, target: Target) -> tuple[str, str, str]:
        database, schema = self._qualifiers(target)
        if target.type == "declaration":
            return database, schema, target.name
        return (
            database and "_".join(filter(None, (database, self._setting("databaseSuffix")))),
            schema and "_".join(filter(None, (schema, self._setting("schemaSuffix")))),
            "_".join(filter(None, (self._setting("tablePrefix"), target.name))),
        )

    def _setting(self, name: str) -> str:
        return self._known.get(CONFIG + name, "")

    def _table(self, target: Target, name: Text, start: int, end: int) -> Text:
        return self._written(self._final(target), name, start, end)

    def _written(self, parts: tuple[str, str, str], name: Text, start: int, end: int) -> Text:
        """A plain name goes without quotes, so that it is the very word in the file, which a rename can edit."""
        *qualifiers, last = (self._quote + part.replace("${?", "${") + self._quote if part else "" for part in parts)
        if len(name) != 1 or name[0].sql != parts[2] or not re.fullmatch(r"[^\W\d]\w*", parts[2]):
            name = (Piece(last, start, end),)
        prefix = "".join(f"{each}." for each in qualifiers if each)
        return Piece(prefix or " ", start, end), *name, Piece(" ", end, end)


def target_of(action: Action) -> Target:
    database, schema, name = (plain(action.setting(key)) for key in ("database", "schema", "name"))
    return Target(database, schema, name or "${name}", action.type)
