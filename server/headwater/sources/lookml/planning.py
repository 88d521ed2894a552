"""Resolves the names in one file, and lays out a statement for each view, derived table and explore.

A view is a semantic view over its table, whose alias is the view's name, as in the SQL that Looker writes.
`_view` qualifies its own fields, and `_name` those of another view.
"""

import re
from collections.abc import Iterable, Iterator
from zlib import crc32

from headwater.model.names import LOOKML_FIELDS, LOOKML_SCHEMA
from headwater.sources.lookml.fields import Column, expression, filtered_fields
from headwater.sources.lookml.project import Entity, Project, nearest
from headwater.sources.lookml.statements import (
    SQL_TABLE_NAME,
    TABLE,
    Form,
    Part,
    Parts,
    Statement,
    Target,
    listed,
    references,
)
from headwater.sources.lookml.tree import Node, Text

_CONSTANT = re.compile(r"@\{(\w+)\}")
_QUALIFIER = re.compile(r"\{[^{}]*+\}|'[^']*+'|(?<![\w.])(\w++)\.")
_CONDITIONS = ("sql_on", "sql_where", "sql_always_where", "sql_always_having")
_MAX_TABLES = 8


def statements_of(project: Project, path: str) -> Iterator[Statement]:
    # An editor answers from the first statement that has a text, so a parent comes before those that copy it.
    for entity in sorted(project.in_file.get(path, ()), key=lambda each: bool(each.parents)):
        place = next(block.value for block in entity.blocks if block.value.path == path)
        if entity.merged.key == "explore":
            yield from _Draft(project, entity, place).explore()
        elif entity.merged.key == "view":
            yield from _Draft(project, entity, place).derived_table()
            yield _Draft(project, entity, place).view()


def _schema(role: str, path: str) -> str:
    """Several files may declare one name, so the qualifier also tells the file."""
    return f"{LOOKML_SCHEMA}.{role}_{crc32(path.encode(errors='replace')):x}."


def _name(name: str, form: Form = Form.NAME) -> Part:
    return Part(form, Text(), name)


def _qualifiers(parts: Parts) -> list[str]:
    texts = (each.text.text for each in parts if isinstance(each, Part) and each.form is Form.EXPRESSION)
    return list(dict.fromkeys(word for text in texts for word in _QUALIFIER.findall(text) if word))


def _query_of(view: Entity) -> Node:
    return view.table["sql"] or view.table["explore_source"]


def _home(view: Entity, field: str) -> tuple[str, str]:
    """The role and the file of the relation that has a field's SQL."""
    path = view.columns[field].path if field in view.columns else view.path
    is_refined = path != view.path and any(block.value.path == path for block in view.blocks)
    return ("refinement", path) if is_refined else ("view", view.path)


def _is_same_in(view: Entity, parent: Entity, field: str) -> bool:
    """Whether an inherited field, and all that it uses, is as the parent has it."""
    if not view.table or view.table != parent.table:
        return False
    names = [field]
    for name in names:
        if (column := view.columns.get(name)) != parent.columns.get(name):
            return False
        names += {each for each in references(column.formula) if each not in names} if column else ()
    return True


class _Draft:
    """One statement while it is laid out."""

    def __init__(self, project: Project, entity: Entity, place: Text) -> None:
        self._project, self._entity, self._place = project, entity, place
        self._path = place.path
        self._joined: dict[str, Entity | None] = {}
        self._sources: dict[Parts, str] = {}
        """The alias of each view whose fields are read."""
        self._targets: dict[str, Target] = {}
        self._own: dict[str, Column] = {}

    def view(self) -> Statement:
        view, is_home = self._entity, self._entity.path == self._path
        self._own = {name: each for name, each in view.columns.items() if is_home or _home(view, name)[1] == self._path}
        self._targets[TABLE] = Target((_name(view.name, Form.ALIAS),))
        columns = [
            (
                f"{LOOKML_FIELDS}.",
                Part(Form.NAME, column.field, "" if name == column.field.text else name),
                " AS ",
                *self._formula(name),
            )
            for name, column in self._own.items()
        ]
        body = listed(columns)
        self._resolve(body, view.name)
        tables = [self._table(view)]
        if not view.table and view.blocks[0]["extension"].text == "required":
            # It is only ever read through the tables of the views that extend it.
            own = dict.fromkeys(self._table(each) for each in view.children if each.table or not each.children)
            tables = [*own][:_MAX_TABLES] or [("${?table}",)]
        gap = "" if view.is_whole else "it builds on a view that no file declares"
        if len(tables) > 1 or any("{%" in each.text.text for each in tables[0] if isinstance(each, Part)):
            tables, gap = [("(SELECT * FROM ", *each, "\n)") for each in tables], "its table is one of several"
        head = self._head("SEMANTIC VIEW", "view" if is_home else "refinement")
        aliases = ((each, self._project.aliases.get(each, ())) for each in _qualifiers(body) if each != view.name)
        joined = filter(None, [self._joined_table(alias, views[0]) for alias, views in aliases if len(views) == 1])
        others = (part for each in (*joined, *self._read_views()) for part in (", ", *each))
        rest = ("\n", *others, ") DIMENSIONS (", *body)
        start = (*head, " TABLES (", _name(view.name, Form.ALIAS), " AS ")
        return self._finish([(*start, *table, *rest, ")") for table in tables], gap)

    def derived_table(self) -> Iterator[Statement]:
        query = _query_of(self._entity)
        if query.value.path != self._path or any(query == _query_of(each) for each in self._entity.parents):
            return
        body = (Part(Form.SQL, query.value),) if query.key == "sql" else self._native_query(query)
        self._resolve(body, "")
        yield self._finish([(*self._head("VIEW", "table"), " AS ", *body)])

    def explore(self) -> Iterator[Statement]:
        node = self._entity.merged
        self._joined = self._project.joined(self._entity)
        own = next(iter(self._joined))
        tests = [expression(each) for owner in (node, *node.all("join")) for each in owner.all(*_CONDITIONS)]
        tests += [(Part(Form.FIELD, each["foreign_key"].value),) for each in node.all("join") if each["foreign_key"]]
        tests += [each for join in node.all("join") if join["foreign_key"] for each in self._primary_key(join)]
        tests += filtered_fields(node["always_filter"])
        tests = [each for each in tests if isinstance(each[0], Part) and each[0].text.path == self._path]
        if not (body := listed(tests)):
            return
        self._resolve(body, own)
        # A bare name is taken for a column of the first table.
        first = self._joined_table(own, self._joined[own]) or ("${?table}",)
        others = (self._joined_table(each, self._joined.get(each)) for each in _qualifiers(body) if each != own)
        tables = [first, *filter(None, others)]
        head = self._head("SEMANTIC VIEW", "explore")
        sources = listed([*tables, *self._read_views()])
        yield self._finish([(*head, " TABLES (", *sources, ") RELATIONSHIPS (", *body, ")")])

    def _joined_table(self, alias: str, view: Entity | None) -> Parts:
        """For SQL that names the table of a view by its alias, without `${…}`."""
        is_known = view and "{%" not in view.table.text
        return (_name(alias, Form.ALIAS), " AS ", *self._table(view), "\n") if view and is_known else ()

    def _primary_key(self, join: Node) -> Iterator[Parts]:
        """The other side of a `foreign_key`."""
        view = self._joined[join.text]
        for field in view.merged.all("dimension") if view else ():
            if field["primary_key"].text == "yes":
                yield (Part(Form.FIELD, join.value, f"{join.text}.{field.text}"),)

    def _native_query(self, source: Node) -> Parts:
        found = self._project.find("explore", source.text, self._path)
        self._joined = self._project.joined(found[0]) if found else {source.text: None}
        items = [
            (Part(Form.FIELD, (each["field"] or each).value), " AS ", Part(Form.ALIAS, each.value))
            for each in source.all("column")
        ]
        tests = listed(filtered_fields(source), " AND ")
        self._resolve((*listed(items), *tests), next(iter(self._joined)))
        views = listed((*relation, f" AS {alias}") for relation, alias in self._sources.items())
        query = ("SELECT ", *(listed(items) or ("${?columns}",)), *((" FROM ", *views) if views else ()))
        query += (" WHERE ", *tests) if tests else ()
        added = [
            (*expression(each["sql"]), " AS ", Part(Form.ALIAS, each.value)) for each in source.all("derived_column")
        ]
        return ("SELECT *, ", *listed(added), " FROM (", *query, ") AS explore_source") if added else query

    def _head(self, noun: str, role: str) -> Parts:
        name, place = self._entity.name, self._place
        return f"CREATE {noun} {_schema(role, self._path)}", Part(Form.NAME, place, "" if place.text == name else name)

    def _finish(self, versions: list[Parts], gap: str = "") -> Statement:
        self._resolve(
            [part for parts in versions for part in parts if isinstance(part, Part) and part.form is Form.SQL], ""
        )
        parts = (each for own in (*versions, *(each.sql for each in self._targets.values())) for each in own)
        texts, constants = [each.text.text for each in parts if isinstance(each, Part)], {}
        for text in texts:
            for name in _CONSTANT.findall(text) if "@{" in text else ():
                if name not in constants and (found := self._project.find("constant", name, self._path)):
                    constants[name] = re.sub(r"\\(.)", r"\1", found[0].merged["value"].text)
                    texts.append(constants[name])
        return Statement(self._place, tuple(versions), self._targets, constants, gap)

    def _formula(self, name: str) -> Parts:
        """A field that a refinement or a parent gives is read from that relation, if it means the same there."""
        view, column = self._entity, self._own[name]
        is_refined = _home(view, name)[1] != self._path
        for owner in [view] if is_refined else (each for each in view.parents if _is_same_in(view, each, name)):
            return f"{self._alias(owner, owner.name, name)}.", _name(name)
        return column.formula

    def _table(self, view: Entity) -> Parts:
        """What `${TABLE}` and `${view.SQL_TABLE_NAME}` read."""
        if query := _query_of(view):
            for _ in range(_MAX_TABLES):
                view = next((each for each in view.parents if _query_of(each) == query), view)
            return _schema("table", query.value.path), _name(view.name)
        if view.table.text:
            return (Part(Form.SQL, view.table.value),)
        if view.table or not view.is_whole or view in self._project.unnested:
            return (f"${{?{view.name}.{SQL_TABLE_NAME}}}",)
        return (Part(Form.ALIAS, view.blocks[0].value, view.name),)

    def _resolve(self, parts: Iterable[Part | str], default: str) -> None:
        """`default` is the view of a field that is named without one."""
        todo = list(references(parts))
        for reference in todo:
            alias, _, field = reference.rpartition(".")
            if reference in self._targets or reference == TABLE:
                continue
            if field == SQL_TABLE_NAME:
                found = self._project.find("view", alias, self._path)
                if found and found[0] is not self._entity:
                    self._targets[reference] = Target(self._table(found[0]))
                    todo += references(self._targets[reference].sql)
            elif (alias or default) and (target := self._field(alias or default, field)):
                self._targets[reference] = target

    def _field(self, alias: str, field: str) -> Target | None:
        views = self._views_called(alias)
        view = next((each for each in views if each and field in each.columns), None)
        if view is None:
            # Looker has more timeframes than are listed by default, and any of a group has the same sources.
            for each in filter(None, views):
                for name, column in each.columns.items():
                    if name != column.field.text and f"{field}_".startswith(f"{column.field.text}_"):
                        return Target((f"{self._alias(each, alias, name)}.", _name(name)))
            if len(views) > 1 or (views[0] and views[0].children):
                return None
            view = views[0] if views[0] and views[0].is_whole else None
            alias = views[0].name if views[0] and view is None else alias
        return Target((f"{self._alias(view, alias, field)}.",), is_qualifier=True)

    def _views_called(self, alias: str) -> list[Entity | None]:
        if alias in self._joined:
            return [self._joined[alias]]
        if alias == self._entity.name and self._entity.merged.key == "view":
            return [self._entity]
        joined = self._project.aliases.get(alias, [])
        found = dict.fromkeys([*self._project.find("view", alias, self._path), *filter(None, joined)])
        return [*nearest(found, self._path), *([None] if None in joined or not found else [])]

    def _alias(self, view: Entity | None, name: str, field: str) -> str:
        """The qualifier of a field, whose relation the statement then reads."""
        if view is None:
            relation: Parts = (f"{LOOKML_SCHEMA}.view_absent.", _name(name))
        elif view is self._entity and self._own and _home(view, field)[1] == self._path:
            return LOOKML_FIELDS
        else:
            relation = (_schema(*_home(view, field)), _name(view.name))
        alias = f"_{name}"
        while alias in (LOOKML_FIELDS, *self._sources.values()):
            alias += "_"
        return self._sources.setdefault(relation, alias)

    def _read_views(self) -> Iterator[Parts]:
        return ((f"{alias} AS ", *relation) for relation, alias in self._sources.items())
