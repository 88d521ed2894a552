"""A folder's statements, in an order in which a database can run them."""

from dataclasses import dataclass

from headwater.index.components import components
from headwater.index.scripts import Step
from headwater.lineage.graph import graph_of
from headwater.model.bindings import Action
from headwater.model.statements import Create, Kind, Output
from headwater.workspace.workspace import Workspace

_RELATION_KINDS = (Kind.TABLE, Kind.VIEW, Kind.MATERIALIZED_VIEW, Kind.QUERY)


@dataclass(frozen=True)
class Runnable:
    step: Step
    sql: str
    search_path: tuple[str, ...]
    relation: str
    """The id of what it creates, if anything."""
    name: str
    """That relation's name as SQL."""
    is_declaration: bool
    """Whether it creates a table from a list of columns."""


def load(folder, dialect=None):
    with Workspace(dialect=dialect) as workspace:
        workspace.add_path(folder)
        return workspace.load()


def runnables(index):
    """Each comes after those that make and load what it reads. A bare query is made a view."""
    graph = graph_of(index)

    def earlier(step):
        own = {write.relation for write in graph.relations.writes_of(step)}
        for relation in index.bound(step).binding.relations:
            if maker := index.registry.makers.get(relation):
                yield maker
            yield from () if relation in own else index.writers(relation)

    steps = (step for path in sorted(index.paths) for step in index.script(path).offsets)
    ordered = (step for group in components(steps, earlier) for step in sorted(group, key=index.position))
    return [_runnable(index, step) for step in ordered if _is_plain(graph, step)]


def schemas(index):
    return sorted({each.key[-2] for each in index.registry.definitions.values() if _has_schema(each)})


def _has_schema(definition):
    return len(definition.key) > 1 and definition.kind is not Kind.QUERY


def _is_plain(graph, step):
    context = graph.index.context(step)
    if context.body or not graph.is_current(step) or not step.statement.packed_body:
        return False
    return context.created is None or context.created.kind in _RELATION_KINDS


def _runnable(index, step):
    statement, context = step.statement, index.context(step)
    sql, name = index.sql(step, (statement.start, statement.end)), ""
    if isinstance(statement.effect, Create):
        name = index.sql(step, (statement.effect.name.parts[0].start, statement.effect.name.last.end))
    elif isinstance(statement.effect, Output) and context.created:
        name = '"{}"'.format(context.created.key[-1].replace('"', '""'))
        sql = f"CREATE VIEW {name} AS {sql}"
    is_declaration = any(write.action is Action.CREATE for write in index.bound(step).binding.writes)
    search_path = tuple(entry[-1] for entry in context.place.search_path)
    return Runnable(step, sql, search_path, context.created.id if context.created else "", name, is_declaration)
