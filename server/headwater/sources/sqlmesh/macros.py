"""Expands macro variables, and those of SQLMesh's own macros that only rearrange SQL. Any other is unknown SQL."""

import re
from collections.abc import Mapping

from headwater.dialects.reserved import word_set
from headwater.model.names import FRAGMENT_PREFIX
from headwater.sources.sqlmesh.tree import Node, Nodes, after, entries_of, joined, led, listed, placed, text_of
from headwater.templating.mapped_sql import ExpansionLimitError

Variables = Mapping[str, Nodes]

_MAX_NODES = 500_000
_VARIABLE = re.compile(r"@\{(\w+)\}|@(\w+)")
_CLAUSES = word_set("WITH JOIN WHERE GROUP_BY HAVING ORDER_BY LIMIT")
_FUNCTIONS = word_set("GENERATE_SURROGATE_KEY SAFE_ADD SAFE_SUB SAFE_DIV HAVERSINE_DISTANCE")
_STAR_PARAMETERS = ("relation", "alias", "exclude", "prefix", "suffix")


def literal(value: object) -> list[Node]:
    """A variable of the settings as SQL."""
    if isinstance(value, list):
        return [Node("[", 0, 0, inside=tuple(joined(map(literal, value))), closer=Node("]", 0, 0))]
    return [Node("'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value).upper(), 0, 0)]


class Macros:
    """The macros of one file."""

    def __init__(self, variables: Variables) -> None:
        self.variables = dict(variables)
        self.conditions: list[str] = []
        """The tests of `@IF` that were met, and whose values are not known."""
        self.assumed = ""
        """The one of those that is taken to hold."""
        self.tables: dict[int, Nodes] = {}
        """Those that were handed to unknown macros, by where they are named."""
        self._budget = _MAX_NODES

    def expand(self, nodes: Nodes, local: Variables | None = None, *, is_statement: bool = False) -> list[Node]:
        """`local` has the parameters of the lambdas around the nodes."""
        local, expanded, at = local or {}, list[Node](), 0
        while at < len(nodes):
            node, following = nodes[at], nodes[at + 1 : at + 2]
            is_qualified = bool(at) and nodes[at - 1].text == "."
            at += 1
            if re.fullmatch(r"@\w+", node.text) and following and _is_call(node, following[0]):
                call = node._replace(end=following[0].stop)
                arguments = entries_of(following[0].inside)
                new = led(self._call(call, arguments, local), node.lead or " ")
                is_relation = (is_statement and len(nodes) == 2) or (at > 1 and nodes[at - 2].word in ("FROM", "JOIN"))
                if text_of(new[:1]).startswith(FRAGMENT_PREFIX) and (is_relation or node.word == "@STAR"):
                    self._note_tables(arguments, local)
                at += 1
            elif node.inside:
                new = [node._replace(inside=tuple(self.expand(node.inside, local)))]
            elif node.text.lower() in local and not is_qualified:
                new = led(local[node.text.lower()], node.lead)
            elif "@" in node.text and not node.text.startswith(("'", "@@", "$$")):
                is_name = is_qualified or text_of(following) == "." or bool(at > 1 and _takes_name(nodes[at - 2]))
                new = led(self._variable(node, {**self.variables, **local}, is_name=is_name), node.lead)
            else:
                new = [node]
            if local or "@" in node.text:
                self._spend(new)
            expanded += new
        return expanded

    def _note_tables(self, arguments: list[list[Node]], local: Variables) -> None:
        """A name without a schema may be that of a column or a CTE."""
        for each in arguments:
            name = self.expand(each[2:] if _is_named(each) else each, local)
            if len(name) in (3, 5) and all(part.is_name for part in name[::2]) and not text_of(name[1::2]).strip("."):
                self.tables[name[0].start] = name

    def _spend(self, nodes: Nodes) -> None:
        for node in nodes:
            self._budget -= 1 + len(node.text) // 10
            if self._budget < 0:
                raise ExpansionLimitError("its macros expand too far")
            self._spend(node.inside)

    def _variable(self, node: Node, known: Variables, *, is_name: bool) -> Nodes:
        value = known.get(node.text[1:].lower()) if node.text[0] == "@" else None
        if value and not (is_name and value[0].is_string):
            # What the settings give has no place in the file.
            return value if value[0].end else [placed(each, node) for each in value]

        def filled(match: re.Match[str]) -> str:
            name = (match[1] or match[2]).lower()
            return "".join(each.unquoted().text for each in known[name]) if name in known else f"${{{name}}}"

        text = _VARIABLE.sub(filled, node.text.removeprefix("@") if node.text[1:2] in "'\"" else node.text)
        return [node.made(text)] if text else []

    def _call(self, call: Node, arguments: list[list[Node]], local: Variables) -> Nodes:
        name = call.word[1:]
        unknown = [call.made(f"{FRAGMENT_PREFIX}{name.lower()}}}")]
        if name in _CLAUSES:
            return [call.made(name.replace("_", " "))]
        if name == "DEF" and len(arguments) == 2:
            value = arguments[1]
            self.variables[arguments[0][0].text.lower()] = value if _is_lambda(value) else self.expand(value, local)
            return []
        if name == "IF" and len(arguments) > 1:
            holds = self._holds(self.expand(arguments[0], local))
            return self.expand(arguments[1] if holds else joined(arguments[2:3]), local)
        if name == "EACH" and len(arguments) == 2 and _is_lambda(arguments[1]):
            items = self.expand(arguments[0], local)
            if not items or items[-1].text not in ("(", "["):
                return unknown
            return joined(self._apply(arguments[1], [item], local) for item in listed(items))
        values = [self.expand(each, local) for each in arguments]
        if _is_lambda(function := self.variables.get(name.lower(), ())):
            return self._apply(function, values, local)
        return (all(values) and values and self._built_in(call, values)) or unknown

    def _built_in(self, call: Node, values: list[list[Node]]) -> Nodes:
        """Empty for a macro, or a use of one, that is not known."""
        name = call.word[1:]
        if name in _FUNCTIONS:
            operands = joined(each for each in values if not _is_named(each))
            return [call.made(f"{name}("), *operands, after(call, ")")]
        if name in ("AND", "OR"):
            return [call.made("(("), *joined(values, f") {name} ("), after(call, "))")]
        if name in ("VAR", "BLUEPRINT_VAR"):
            key = values[0][0].unquoted().text.lower()
            if key not in self.variables and len(values) > 1:
                return values[1]
            return self._variable(call._replace(text=f"@{key}"), self.variables, is_name=False)
        if name == "UNION" and values[0][0].is_string and values[1:]:
            operator = "UNION ALL" if values[0][0].word == "'ALL'" else "UNION"
            return [call.made("SELECT * FROM"), *joined(values[1:], f"{operator} BY NAME SELECT * FROM")]
        if name == "DEDUPLICATE" and len(values) == 3 and not any(map(_is_named, values)):
            return _deduplicated(call, *values)
        return _star(call, values) if name == "STAR" else ()

    def _apply(self, function: Nodes, values: list[list[Node]], local: Variables) -> Nodes:
        names = [each[0].text.lower() for each in listed(function[:1])]
        values = listed(values[0]) if len(values) == 1 < len(names) else values
        return self.expand(function[2:], {**local, **dict(zip(names, values, strict=False))})

    def _holds(self, test: Nodes) -> bool:
        words = [each.word for each in test]
        if words[:1] == ["NOT"] and len(words) == 2:
            return not self._holds(test[1:])
        if words in (["TRUE"], ["FALSE"]):
            return words == ["TRUE"]
        if len(words) == 3 and words[1] in ("<>", "!="):
            return not self._holds([test[0], test[1].made("="), test[2]])
        if len(words) == 3 and words[1] == "=" and all(each.is_string or each.text.isdecimal() for each in test[::2]):
            return test[0].text == test[2].text
        if (condition := text_of(test)) not in self.conditions:
            self.conditions.append(condition)
        return condition == self.assumed


def _deduplicated(call: Node, table: Nodes, keys: Nodes, order: Nodes) -> Nodes:
    """Each key of the order is SQL in a string."""
    sorts = joined([each.unquoted() if each.is_string else each for each in entry] for entry in listed(order))
    window = [call.made("PARTITION BY"), *joined(listed(keys)), call.made("ORDER BY"), *sorts]
    head = [call.made("SELECT * FROM"), *led(table), call.made("QUALIFY ROW_NUMBER() OVER (")]
    return [*head, *window, after(call, ") = 1")]


def _star(call: Node, values: list[list[Node]]) -> Nodes:
    given = dict(zip(_STAR_PARAMETERS, (each for each in values if not _is_named(each)), strict=False))
    given |= {each[0].text.lower().replace("except_", "exclude"): each[2:] for each in values if _is_named(each)}
    if not given.get("relation") or any(text_of(given.get(key, [])).strip("'") for key in ("prefix", "suffix")):
        return ()
    star = [*(given.get("alias") or given["relation"][-1:]), call.made(".*", "")]
    excluded = joined(
        [each[-1].unquoted() if each[-1].is_string else each[-1]] for each in listed(given.get("exclude", []))
    )
    return [*star, call.made("EXCEPT ("), *excluded, after(call, ")")] if excluded else star


def _takes_name(previous: Node) -> bool:
    return previous.word in ("FROM", "JOIN", "INTO", "TABLE", "AS")


def _is_lambda(nodes: Nodes) -> bool:
    return len(nodes) > 2 and nodes[1].text == "->"


def _is_named(argument: Nodes) -> bool:
    return len(argument) > 2 and argument[1].text == ":="


def _is_call(name: Node, following: Node) -> bool:
    """In `INSERT INTO @this_model (a)`, the brackets are no arguments."""
    return following.text == "(" and name.word != "@THIS_MODEL"
