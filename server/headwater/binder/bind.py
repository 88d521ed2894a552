"""Binds one statement."""

from msgspec import structs

from headwater.base.faults import described
from headwater.base.lines import Span
from headwater.binder.arguments import note_runs
from headwater.binder.budget import OverBudgetError
from headwater.binder.checks import duplicates
from headwater.binder.checks.naming import check_naming
from headwater.binder.checks.walk import check_grouping
from headwater.binder.columns import IDENTITY, NOTHING, combined, visible
from headwater.binder.context import Binder
from headwater.binder.ctes import excuse_unread
from headwater.binder.expressions import struct_of
from headwater.binder.gaps import weigh
from headwater.binder.queries import bind_query
from headwater.binder.scopes import Scope
from headwater.binder.statements import routines, structures
from headwater.binder.statements.assignments import assign, hand_back, receive
from headwater.binder.statements.deliveries import by_name, by_position, deliver
from headwater.binder.tables import Table, unknown_table
from headwater.binder.trace import Trace, UseKind
from headwater.model.bindings import Action, Binding, Environment, Resolution
from headwater.model.edges import Certainty, Edge
from headwater.model.names import Name, TableName
from headwater.model.problems import Code, Doubt, Problem, Reason, Severity
from headwater.model.queries import ColumnSpec, ProcedureResult, Query, Select, SetOperation, StructValue, Values, With
from headwater.model.shapes import OPEN, UNKNOWN_SHAPE, Caveats, Shape
from headwater.model.statements import (
    Alter,
    Assign,
    Body,
    Create,
    HandBack,
    Invoke,
    Output,
    Rename,
    Return,
    Statement,
    Structure,
)

_READ = UseKind.READ
_NO_SPELLINGS: dict[str, str] = {}


def bind(statement: Statement, environment: Environment) -> tuple[Binding, Trace]:
    """Never fails: a statement that is too deep or too large for the binder is reported as not analysed."""
    binder = Binder(environment, bind_query)
    binder.sees_variables = not statement.is_dynamic
    try:
        body = statement.body()
        shape = _bind_statement(binder, statement, body)
        check_grouping(binder, body)
        check_naming(binder)
    except RecursionError:
        return _unanalysed(statement, environment, "this statement is nested too deeply to be analysed")
    except OverBudgetError as error:
        return _unanalysed(statement, environment, f"this statement {error} to be analysed")
    except Exception as error:  # A fault of ours must cost one statement, and not the index.
        return _unanalysed(statement, environment, described(error))
    if shape is not None and (statement.is_partial or (environment.dbt_node and environment.dbt_node.is_open)):
        shape = structs.replace(shape, caveats=shape.caveats | OPEN)
    if shape is not None and environment.dbt_node and environment.dbt_node.doubt:
        reason = Reason(Doubt.MORE_COLUMNS, environment.dbt_node.doubt)
        shape = structs.replace(shape, caveats=shape.caveats | Caveats(doubt=reason))
    problems = _reported(binder, statement) if binder.problems else ()
    reads, spellings = _reads(binder.trace), binder.spellings or _NO_SPELLINGS
    writes, relations = tuple(binder.writes), tuple(binder.relations)
    user_types = tuple(sorted(binder.user_types)) if binder.user_types else ()
    return Binding(shape, writes, reads, relations, problems, spellings, user_types, binder.relied_on), binder.trace


def binding_of(statement: Statement, environment: Environment) -> Binding:
    """What the index keeps."""
    return bind(statement, environment)[0]


def _reported(binder: Binder, statement: Statement) -> tuple[Problem, ...]:
    problems = tuple(dict.fromkeys(binder.problems))
    if binder.rules.skips_unread_ctes:
        problems = excuse_unread(binder, problems)
    if statement.gaps:
        problems = tuple(weigh(problems, statement.gaps, binder.trace))
    return tuple(problem for problem in problems if problem.is_reported)


def _unanalysed(statement: Statement, environment: Environment, message: str) -> tuple[Binding, Trace]:
    problem = Problem(Code.UNANALYSED, Severity.WARNING, statement.start, statement.start + 1, message)
    return Binding(UNKNOWN_SHAPE if environment.created else None, (), (), (), (problem,), _NO_SPELLINGS), Trace()


def _bind_statement(binder: Binder, statement: Statement, body: Body | None) -> Shape | None:
    effect, environment = statement.effect, binder.environment
    if type(effect) is Create:
        return _create(binder, effect, body if isinstance(body, Structure) or body is None else Structure(query=body))
    if type(effect) is Rename:
        return _rename(binder, effect)
    own = (
        structures.alter(binder, effect, environment.subject) if type(effect) is Alter and environment.subject else None
    )
    if isinstance(body, Structure):
        structures.bind_uses(binder, body.uses, own)
        structures.bind_comments(binder, body.comments)
        return None
    table = unknown_table() if body is None else binder.query(body, Scope())
    if type(effect) is Assign:
        assign(binder, effect, table)
    elif type(effect) is Invoke and type(body) is ProcedureResult:
        receive(binder, effect, body)
    elif type(effect) is HandBack and environment.created:
        hand_back(binder, effect, table)
    elif type(effect) is Output:
        if effect.cursor:
            assign(binder, effect.cursor, table)
        note_runs(binder, table.rows)
        return _output(binder, table)
    elif type(effect) is Return and environment.subject:
        is_query = binder.rules.checks.checks_returned_width and _gives_rows(body)
        _return(binder, environment.subject, table, (statement.start, statement.start + 6) if is_query else None)
    note_runs(binder, NOTHING if type(effect) is Invoke else table.rows)
    return None


def _create(binder: Binder, effect: Create, structure: Structure | None) -> Shape | None:
    environment = binder.environment
    if structure is None:
        return UNKNOWN_SHAPE if environment.created else None
    table = structures.contents(binder, structure)
    duplicates.check_definition(binder, effect, structure, table)
    note_runs(binder, table.rows if table else NOTHING)
    if not environment.created:  # The table is defined elsewhere, and this only loads it.
        if table is not None and environment.subject:
            _add_to(binder, Action.SELECT, environment.subject, table)
        return None
    if table is None:
        shape = structures.declare(binder, effect, structure)
    else:
        specs = [spec for spec in structure.columns if isinstance(spec, ColumnSpec)]
        action = Action.CLONE if structure.clone_of else Action.SELECT
        shape = structures.define_from(binder, environment.created, table, action, specs)
        shape = structs.replace(shape, caveats=shape.caveats | OPEN) if structure.is_open else shape
    if structure.uses:
        structures.bind_uses(binder, structure.uses, structures.own_range(binder, effect, shape))
    structures.bind_comments(binder, structure.comments)
    return shape


def _output(binder: Binder, table: Table) -> Shape | None:
    environment = binder.environment
    if environment.created:
        duplicates.check_model(binder, table)
        table = structures.with_added(binder, table, environment.dbt_node.added_columns if environment.dbt_node else ())
        return structures.define_from(binder, environment.created, table, Action.SELECT)
    if environment.subject:
        _add_to(binder, Action.SELECT, environment.subject, table)
    return None


def _gives_rows(body: Query | None) -> bool:
    """Whether it is a query as written, and not what stands for a value or for the variables of a result."""
    if type(body) is Select:
        is_written = all(item.end > item.start for item in body.items)
        return is_written and (body.source is not None or len(body.items) > 1)
    return isinstance(body, SetOperation | With | Values)


def _return(binder: Binder, function: Resolution, table: Table, place: Span | None) -> None:
    """`place` is where a wrong width is reported, if it is."""
    target = binder.range_of(function, _implied_name(function))
    if place:
        routines.check_returned_width(binder, place, target, table)
    columns, values = visible(target.table.columns), visible(table.columns)
    if len(values) == 1 and len(columns) > 1 and values[0].fields:
        values = list(values[0].fields)
    elif len(columns) == 1 and len(values) > 1 and not columns[0].is_wildcard:
        values = [struct_of(values)]
    is_open = bool(target.table.wildcards)
    if is_open and len(values) == 1 and type(values[0].expression) is StructValue:  # It may fill any column.
        pairs = [(wildcard, combined(values[0].inputs)) for wildcard in target.table.wildcards]
    else:
        pairs = by_name(binder, target.table, values, Certainty.PROVEN) if is_open else by_position(columns, values)
    deliver(binder, Action.RETURN, target, pairs, [(table.rows, IDENTITY)])


def _rename(binder: Binder, effect: Rename) -> Shape | None:
    """A rename within a script is the index's business. This is for one of a table that another file defines."""
    environment, shape = binder.environment, None
    if environment.subject:
        binder.table(effect.name, environment.subject)
    for source, destination in environment.moves:
        table = structures.cloned(binder, binder.range_of(source, _implied_name(source)))
        if destination is None:
            shape = structures.define_from(binder, environment.created, table, Action.RENAME)
        else:
            _add_to(binder, Action.RENAME, destination, table)
    return shape


def _add_to(binder: Binder, action: Action, resolution: Resolution, table: Table) -> None:
    target = binder.range_of(resolution, _implied_name(resolution))
    pairs = by_name(binder, target.table, visible(table.columns), Certainty.PROVEN)
    deliver(binder, action, target, pairs, [(table.rows, IDENTITY)])


def _implied_name(resolution: Resolution) -> TableName:
    name = resolution.relations[0].name
    return TableName((Name(name, name.lower(), 0, 0),))


def _reads(trace: Trace) -> tuple[Edge, ...]:
    reads = {}
    for use in trace.uses:
        if use.column.stored and use.kind is _READ:
            for edge in use.column.edges:
                reads[edge] = edge
    for star in trace.stars:
        if star.kind is _READ:
            reads.update({edge: edge for column in star.columns if column.stored for edge in column.edges})
    return tuple(reads)
