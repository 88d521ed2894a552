"""How a statement is shown in an answer, and whether it will run again."""

from __future__ import annotations

from collections.abc import Iterator

from headwater.base.lines import Span
from headwater.base.paths import is_yaml
from headwater.index import layout
from headwater.index.definitions import DBT_KINDS, ROUTINE_KINDS, VIEW_KINDS
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.excerpts import Excerpts, shown
from headwater.lineage.graph import LineageGraph
from headwater.lineage.statement_names import drops_and_triggers, is_trigger
from headwater.model.bindings import Action
from headwater.model.files import Location
from headwater.model.statements import DESCRIPTION, Kind, Output, Structure
from headwater.model.variables import is_variable

RAN_ONCE = "a migration, which breaks only if it runs again"
_BEFORE, _AFTER = 40, 60
"""How many characters of a long line are shown before and after the start of a place."""


def owner_of(graph: LineageGraph, step: Step) -> tuple[str, str]:
    """The id and the name of what a statement makes, is part of or loads. Failing those, the name of its file."""
    context = graph.index.context(step)
    own = context.created or (context.body.owner if context.body else None)
    written = (write.relation for write in graph.relations.writes_of(step) if not is_variable(write.relation))
    if relation := own.id if own else next(written, ""):
        return relation, graph.relations.get(relation).name
    file = graph.index.file(step.path)
    return "", file.relative_path if file else step.path


def start_of(index: Index, step: Step) -> Location:
    return index.locate(step, (step.statement.start, step.statement.start))


def excerpt(index: Index, location: Location) -> str:
    """The line of a place, without its values."""
    line = shown("".join(index.derived(Excerpts).around(location, _BEFORE, _AFTER)))
    return " ".join(line.split()).strip(",; ")


def has_run_once(index: Index, step: Step, subject: str) -> bool:
    """Whether a statement is part of a migration, and leaves no view, routine or query that reads `subject` again."""
    context = index.context(step)
    place, created = context.place, context.created
    if place.timeline == place.path or (context.body and context.body.owner):
        return False
    if created is None:
        return True
    if created.kind in VIEW_KINDS or created.kind is Kind.QUERY:
        return False
    # Numbered files are as often the steps of a pipeline, which builds its tables anew on each run.
    return _is_declared_in(index, subject, place.timeline) or index.registry.definitions[created.id].is_dropped


def runs_earlier(index: Index, step: Step, other: Step) -> bool:
    """Whether a statement comes before another in their script or series of migrations."""
    if step.path == other.path:
        return index.position(step) < index.position(other)
    is_one_series = index.context(step).place.timeline == index.context(other).place.timeline
    scripts = filter(None, (index.script(step.path), index.script(other.path)))
    return is_one_series and layout.in_order(scripts)[0].file.path == step.path


def is_private(graph: LineageGraph, relation: str) -> bool:
    definition = graph.relations.get(relation).definition
    return definition is not None and definition.is_private


def is_switched_off(index: Index, path: str) -> bool:
    """Whether a file is a dbt model, seed or snapshot that is disabled."""
    file = index.file(path)
    return file is not None and file.options.is_disabled


def harmless_because(index: Index, step: Step, span: Span) -> str:
    """Why dbt builds all the same if the name at a span goes. Empty if it does not."""
    if is_switched_off(index, step.path):
        return "a disabled model names it"
    is_in_host = (home := index.file(step.path)) is not None and home.sql_spans is not None
    if step.statement.effect is not None or not (is_in_host or is_yaml(step.path)):
        return ""
    if not (isinstance(body := step.statement.body(), Structure) and body.uses and body.uses[0].purpose == DESCRIPTION):
        return ""
    if is_in_host:
        return "a description names it"
    own, *others = step.statement.tables
    purposes = {use.clause for use in index.trace(step).uses if use.start == span[0]}
    if not purposes and any(each.last.end == span[1] for each in others):
        return "a test refers to it, and dbt would skip that test"
    if purposes <= {DESCRIPTION}:
        return "the YAML describes it"
    bound = index.bound(step)
    model = bound.environment.tables.get(own.key) if bound else None
    makers = (index.registry.makers.get(each.id) for each in (model.relations if model else ()))
    file = next((index.file(maker.path) for maker in makers if maker), None)
    if file is None or file.options.is_disabled:
        return "the YAML of a model that is not built names it"
    return "the model's own config overrides it" if file.dbt_node and purposes <= {*file.dbt_node.overridden} else ""


def is_own_setting(graph: LineageGraph, step: Step, relation: str) -> bool:
    """Whether a statement is a key or a hook of the dbt model that it names, and so goes with the model."""
    info = graph.relations.get(relation)
    is_own = info.kind in DBT_KINDS and info.maker and info.maker.path == step.path and not is_yaml(step.path)
    return bool(is_own) and not isinstance(step.statement.effect, Output)


def chunk_of(index: Index, step: Step) -> Location:
    """The whole top-level statement or block that holds a statement."""
    script = index.script(step.path)
    assert script is not None, "a step is in a script"
    placed = next(each for each in script.file.chunks if each.start == script.offsets[step])
    return index.locate(step, (0, placed.end - placed.start))


def _is_declared_in(index: Index, relation: str, timeline: str) -> bool:
    """Whether a script or a series of migrations makes a relation from a list of columns, and not from a query."""
    definition, maker = index.registry.definitions.get(relation), index.registry.makers.get(relation)
    bound = index.bound(maker) if maker else None
    if definition is None or bound is None or definition.place.timeline != timeline:
        return False
    return any(write.action is Action.CREATE for write in bound.binding.writes)


def table_spans(index: Index, step: Step, relation: str) -> list[Span]:
    """Where a statement names a relation, qualifiers apart."""
    if span := _only_name(index, step, relation):
        return [span]
    uses = index.trace(step).tables
    return [(use.start, use.end) for use in uses if relation in use.range.relations and not use.is_qualifier]


def _only_name(index: Index, step: Step, relation: str) -> Span | None:
    """Where a query names a relation that it reads, if that is in one place. It takes no trace to tell."""
    bound = index.bound(step)
    if bound is None or relation not in bound.binding.relations:
        return None
    writes, tables = bound.binding.writes, bound.environment.tables
    if len(writes) != 1 or writes[0].action is not Action.SELECT or writes[0].relation == relation:
        return None
    keys = {key for key, resolution in tables.items() if any(each.id == relation for each in resolution.relations)}
    names = [name for name in step.statement.tables if name.key in keys]
    return (names[0].parts[0].start, names[0].last.end) if len(names) == 1 else None


def places_that_name(graph: LineageGraph, relation: str) -> Iterator[tuple[Step, Span]]:
    """Those of today's statements that need a relation or a routine to exist."""
    index = graph.index
    if graph.relations.get(relation).kind in ROUTINE_KINDS:
        yield from graph.calls(relation)
    else:
        for step in graph.readers(relation):
            spans = () if is_own_setting(graph, step, relation) else table_spans(index, step, relation)
            yield from (
                (step, span) for span in spans if span[0] < span[1] or not is_yaml(step.path) or len(spans) == 1
            )
    yield from (
        each for each in drops_and_triggers(index, [relation]) if is_trigger(each[0]) and graph.is_current(each[0])
    )
