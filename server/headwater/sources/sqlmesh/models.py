"""Writes the SQL that a file of models, audits or metrics stands for."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from headwater.base.source_map import Origin
from headwater.dialects.reserved import word_set
from headwater.dialects.table import get_dialect
from headwater.model.names import FRAGMENT_PREFIX
from headwater.model.problems import UNKNOWN_TEXT
from headwater.model.statements import statements_in as parsed_statements
from headwater.sources.snippets import Host, as_template, as_written, unread
from headwater.sources.sqlmesh import blocks
from headwater.sources.sqlmesh.blocks import Properties
from headwater.sources.sqlmesh.macros import Macros, Variables, literal
from headwater.sources.sqlmesh.transpiling import transpiled, with_plain_casts
from headwater.sources.sqlmesh.tree import (
    UNKNOWN_QUERY,
    Node,
    Nodes,
    after,
    before,
    entries_of,
    joined,
    led,
    listed,
    placed,
    statements_in,
    text_of,
    tokens_of,
    write,
)
from headwater.syntax.reader import read_chunk
from headwater.templating.mapped_sql import ExpansionLimitError, SqlBuilder
from headwater.templating.render import RenderOptions
from headwater.templating.results import SEPARATOR, Rendered, Rendering, Snippet

_Wrap = Callable[[Nodes], Nodes]

_JINJA = re.compile(r"JINJA_\w+_BEGIN\s*;?(.*?)(?:JINJA_END)?\Z", re.IGNORECASE | re.DOTALL)
_QUERY = re.compile(r"(?:@?WITH|SELECT|FROM|VALUES|@UNION|\()\Z|JINJA_QUERY")
_MARKERS = word_set("ON_VIRTUAL_UPDATE_BEGIN ON_VIRTUAL_UPDATE_END")
_PROSE = word_set("description column_descriptions owner tags cron start end stamp")
_MAX_CONDITIONS = 8


class ModelFile(Host, frozen=True):
    default_name: str
    """For a model that states none."""
    variables: dict[str, Any]
    audited: dict[str, tuple[str, ...]]
    """The models that ask for each of the file's audits."""
    default_audits: tuple[str, ...] = ()
    """The calls that the project's settings add to every model."""

    def snippets(self, text: str, options: RenderOptions) -> Iterable[Snippet]:
        try:
            return list(_FileWriter(self, text, options).snippets())
        except (RecursionError, ExpansionLimitError) as error:
            reason = error if isinstance(error, ExpansionLimitError) else "it nests too deeply"
            return [unread(str(reason))]


class _FileWriter:
    def __init__(self, file: ModelFile, text: str, options: RenderOptions) -> None:
        self._file = file
        self._text = text
        self._options = options
        self._given = {name.lower(): value for name, value in (file.variables | options.variables).items()}
        self._settings = {name: literal(value) for name, value in self._given.items() if not isinstance(value, dict)}
        self._macros = Macros({})
        self._model: Nodes = ()

    def snippets(self) -> Iterator[Snippet]:
        sections: list[tuple[Node, Properties, list[Nodes]]] = []
        for statement in statements_in(self._text, self._options.dialect):
            if blocks.is_block(statement):
                sections.append((statement[0], blocks.properties_of(statement[1]), []))
                yield self._prose(statement)
                statement = statement[2:]
            if sections and statement and statement[0].word not in _MARKERS:
                sections[-1][2].append(statement)
        # An audit has one query. What follows that belongs to the model again.
        for keyword, _, body in sections[1:] if sections and sections[0][0].word == "MODEL" else ():
            if keyword.word == "AUDIT":
                sections[0][2].extend(body[1:])
                del body[1:]
        for keyword, properties, body in sections:
            if keyword.word == "MODEL":
                for variables in self._blueprints(properties):
                    snippets = self._model_snippets(keyword, properties, body, variables)
                    is_disabled = blocks.word_of(properties, "enabled").upper() == "FALSE"
                    yield from (_disabled(each) for each in snippets if not each.purpose) if is_disabled else snippets
            elif keyword.word == "AUDIT":
                yield from self._audit_snippets(keyword, properties, body)
            else:
                uses = blocks.metric_uses(properties)
                yield from (self._use("metric's expression", table, [column]) for table, column in uses)

    def _prose(self, block: Nodes) -> Snippet:
        """Blanks in the place of what names no column, so that it is not searched as text."""
        entries = [each for each in entries_of(block[1].inside) if each[0].text.lower() in _PROSE]
        spans = [(each[-1].start, each[-1].stop) for each in entries if not each[-1].inside]
        spans += ((each.start, each.end) for entry in entries for each in entry[-1].inside if each.is_string)
        spans += (
            (each.start - len(each.lead), each.start) for each in (block[0], *block[1].inside) if each.lead.strip()
        )
        builder = SqlBuilder(self._text)
        for start, end in spans:
            builder.add(" " * (end - start), start, end, Origin.COPIED)
        return Snippet(as_written(builder.finish()))

    def _blueprints(self, model: Properties) -> list[Variables]:
        written = Macros(self._settings).expand(model.get("blueprints", []))
        return [blocks.properties_of(each[0]) for each in listed(written) if each[0].inside] or [{}]

    def _model_snippets(self, at: Node, model: Properties, body: list[Nodes], own: Variables) -> Iterator[Snippet]:
        macros = self._macros = Macros({**self._settings, **own})
        name = self._model = macros.variables["this_model"] = self._name(at, model)
        queries = [each for each in body if _QUERY.match(each[0].word)]
        is_built = blocks.word_of(model, "kind").upper() not in ("SEED", "EXTERNAL")
        calls = [each for each in body if is_built and each[0].text[0] == "@" and each[0].word != "@DEF"]
        query = next(reversed(queries or calls), None)
        columns = macros.expand(model.get("columns", []))
        if query is None:
            is_declared = bool(columns) and columns[0].text == "("
            rest = transpiled(columns) if is_declared else [at.made(f"AS {UNKNOWN_QUERY}")]
            yield Snippet(self._written([before(at, "CREATE TABLE"), *name, *rest]))
        for statement in body:
            if statement is query:
                yield self._query(statement, lambda nodes: _definition(name, model, columns, nodes))
            else:
                yield self._statement(statement)
        if query is not None and (retyping := _declared_types(name, columns)):
            yield Snippet(self._written(retyping), is_sure=False)
        for table in macros.tables.values():
            yield Snippet(self._written([before(table[0], "SELECT 1 FROM"), *led(table)]), reader=UNKNOWN_TEXT)
        calls = [call for each in self._file.default_audits for call in statements_in(each, self._options.dialect)]
        defaults = {"audits": [placed(node, at) for node in joined(calls)]}
        for purpose, value in (*blocks.column_uses(model), *blocks.column_uses(defaults)):
            yield self._use(purpose, name, transpiled(macros.expand(value)))
        if (description := model.get("description")) and description[0].is_string:
            comment = [before(name[0], "COMMENT ON TABLE"), *name, after(name[-1], "IS"), *led(description[:1])]
            yield Snippet(self._written(comment), is_sure=False)

    def _name(self, at: Node, model: Properties) -> Nodes:
        written = model.get("name") or [at.made(self._file.default_name)]
        name = self._macros.expand([each.unquoted() if each.is_string else each for each in written])
        return led([each.unquoted() if each.is_string else each for each in name] or [at.made("${name}")])

    def _audit_snippets(self, at: Node, audit: Properties, body: list[Nodes]) -> Iterator[Snippet]:
        """An audit of `@this_model` is read once for each model that asks for it."""
        askers = self._file.audited.get(blocks.word_of(audit, "name").lower(), ())
        models = [self._model] if self._model else [[Node(name, 0, 0)] for name in askers]
        is_generic = any("this_model" in text_of(each).lower() for each in body)
        for model in models if models and is_generic else [()]:
            self._macros = Macros({**self._settings, **({"this_model": model} if model else {})})
            yield from map(self._statement, body)

    def _query(self, statement: Nodes, wrap: _Wrap) -> Snippet:
        """Where an unknown macro leaves no SQL that parses, the model's columns are unknown."""
        rendered = self._rendered(statement, wrap)
        if FRAGMENT_PREFIX in rendered.sql or not rendered.sql:
            versions = (read_chunk(sql, self._options.dialect) for sql in rendered.sql.split(SEPARATOR))
            if not rendered.sql or any(each.problems for chunk in versions for each in parsed_statements(chunk.blocks)):
                unknown = self._written(wrap([statement[0].made(UNKNOWN_QUERY)]))
                return Snippet(replace(unknown, problems=rendered.problems))
        return Snippet(rendered)

    def _statement(self, statement: Nodes) -> Snippet:
        """With a macro in it, one that does not parse is only searched as text."""
        rendered = self._rendered(statement, lambda nodes: nodes)
        if re.fullmatch(r"\s*\$\{[^{}]*\}\s*", rendered.sql):
            return Snippet(Rendered(""))
        return Snippet(rendered, is_sure="${" not in rendered.sql)

    def _rendered(self, statement: Nodes, wrap: _Wrap) -> Rendered:
        """Jinja comes first, then the macros: once for each unknown test of `@IF`, and once with none holding."""
        template = self._template(statement)
        versions = list(self._versions(template)) if template else [(Rendering(0), [statement])]
        macros, builder, renderings = self._macros, SqlBuilder(self._text), list[Rendering]()
        for rendering, statements in versions:
            macros.conditions, macros.assumed = [], ""
            expansions = [[macros.expand(each, is_statement=True) for each in statements]]
            for condition in macros.conditions[:_MAX_CONDITIONS]:
                macros.assumed = condition
                expansions.insert(-1, [macros.expand(each, is_statement=True) for each in statements])
            if len(macros.conditions) > _MAX_CONDITIONS:
                rendering = replace(rendering, is_partial=True)
            for expansion in filter(any, expansions):
                builder.add(SEPARATOR if renderings else "", statement[-1].stop, statement[-1].stop)
                is_guess = rendering.is_guess or len(expansions) > 1
                renderings.append(replace(rendering, start=builder.length, is_guess=is_guess))
                nodes = joined((wrap(transpiled(each)) for each in expansion if each), ";")
                has_methods = get_dialect(self._options.dialect).static_methods
                write(with_plain_casts(nodes) if has_methods else nodes, self._text, builder)
        sql, source_map = builder.finish()
        return Rendered(sql, source_map, template.problems if template else (), tuple(renderings))

    def _template(self, statement: Nodes) -> Rendered | None:
        first, builder = statement[0], SqlBuilder(self._text)
        if jinja := _JINJA.match(first.text):
            builder.copy(first.start + jinja.start(1), first.start + jinja.end(1))
            return as_template(builder.finish(), replace(self._options, variables=self._jinja_names()))
        builder.copy(first.start, statement[-1].stop)
        return as_template(builder.finish(), self._options) if self._options.rewrites else None

    def _jinja_names(self) -> dict[str, Any]:
        own = {name: value for name, value in self._macros.variables.items() if value is not self._settings.get(name)}
        texts = {name: "".join(each.unquoted().text for each in value) for name, value in own.items()}
        known: Mapping[str, object] = self._given | texts

        def variable(name: str, default: object = None) -> object:
            return known.get(name.lower(), f"${{{name}}}" if default is None else default)

        return {**texts, "var": variable, "blueprint_var": variable}

    def _versions(self, template: Rendered) -> Iterator[tuple[Rendering, list[Nodes]]]:
        renderings = template.renderings or (Rendering(0),)
        ends = [*(each.start for each in renderings[1:]), len(template.sql)]
        for each, end in zip(renderings, ends, strict=True):
            yield each, list(statements_in(template.sql[:end], self._options.dialect, template.source_map, each.start))

    def _use(self, purpose: str, table: Nodes, value: Nodes) -> Snippet:
        nodes = [*led(table), after(table[-1], "("), *led(value), after((value or table)[-1], ")")]
        return Snippet(self._written(nodes), is_sure=False, purpose=purpose)

    def _written(self, nodes: Nodes) -> Rendered:
        builder = SqlBuilder(self._text)
        write(nodes, self._text, builder)
        return as_written(builder.finish())


def _disabled(snippet: Snippet) -> Snippet:
    return replace(snippet, gap="it is disabled", may_not_run=True)


def _declared_types(name: Nodes, columns: Nodes) -> Nodes:
    """The table has the declared types, whatever its query gives."""
    typed = ((each[0].text, _spaced(each[1:])) for each in listed(columns) if each[1:])
    changes = ", ".join(f"ALTER COLUMN {column} TYPE {written}" for column, written in typed)
    return [after(columns[-1], f"ALTER TABLE {text_of(name)} {changes}")] if changes else []


def _spaced(nodes: Nodes) -> str:
    return "".join(" " * bool(each.lead) + each.text for each in tokens_of(nodes)).strip()


def _definition(name: Nodes, model: Properties, columns: Nodes, query: Nodes) -> Nodes:
    """SQLMesh takes the declared columns from the query by name, and adds those that date a row's versions."""
    kind, settings = blocks.word_of(model, "kind").upper() or "VIEW", blocks.kind_settings(model)
    if len(query) == 1 and query[0].text.startswith("${"):
        query = [query[0].made(UNKNOWN_QUERY)]
    is_view = kind in ("VIEW", "EMBEDDED") and text_of(name).lower() not in text_of(query).lower()
    head = [before(name[0], "CREATE VIEW" if is_view else "CREATE TABLE"), *name, after(name[-1], "AS")]
    items: list[Nodes] = [each[:1] for each in listed(columns)]
    if kind.startswith("SCD_TYPE_2"):
        at, taken = model["kind"][0], {each.word for each in (joined(items) or query)}
        time = blocks.word_of(settings, "updated_at_name") or ("NULL" if kind.endswith("COLUMN") else "updated_at")
        items = items or [[at.made("*")]]
        for default in ("valid_from", "valid_to"):
            added = (settings.get(f"{default}_name") or [at.made(default)])[0]
            if added.unquoted().word not in taken:
                value = at.made(f"CAST({time} AS {_spaced(settings.get('time_data_type', [])) or 'TIMESTAMP'}) AS")
                items.append([value, *led([added.unquoted() if added.is_string else added])])
    if not items:
        return [*head, *led(query, query[0].lead or " ")]
    inner = [before(query[0], "FROM ("), *query, after(query[-1], ") AS model")]
    return [*head, after(name[-1], "SELECT"), *joined(items), *inner]
