"""The plan of each file of a dbt project."""

from msgspec.structs import replace

from headwater.base.suggest import closest
from headwater.base.work import Work
from headwater.model.files import DbtNode
from headwater.model.problems import Code, Problem, Severity
from headwater.model.statements import Kind
from headwater.sources.dbt.contents import Word
from headwater.sources.dbt.definitions import chunks_of
from headwater.sources.dbt.layout import NODES, FileRole
from headwater.sources.dbt.members import Member
from headwater.sources.dbt.project import Project
from headwater.sources.parsing import ParseInput
from headwater.sources.plans import LoadPlan
from headwater.templating.dbt.context import DbtContext, Topic, dialect_of
from headwater.templating.dbt.snapshots import SNAPSHOT_COLUMNS
from headwater.templating.render import RenderOptions

_SHOWN = frozenset({FileRole.SEED, FileRole.FIXTURE, FileRole.PROPERTIES, FileRole.PYTHON_MODEL, FileRole.MACROS})


def dialect_in(member: Member, project: Project, flag: str | None) -> str:
    stated = member.document.stated_dialect(flag)
    return stated.name if stated else project.facts.dialect.name


def template_plan(member: Member, project: Project, context: DbtContext, flag: str | None) -> LoadPlan:
    dialect = dialect_of(context.adapter) if context.is_foreign else dialect_in(member, project, flag)
    plan = _common(member, project, dialect)
    return replace(
        plan,
        input=ParseInput(plan.input.text, replace(plan.input.options, dbt=context)),
        problems=plan.problems + _unknown_sources(member, project) + _unknown_functions(member, project),
        dbt_node=_node(member, project),
        hook_homes=project.hook_homes(member),
    )


def definition_plan(member: Member, project: Project) -> Work[LoadPlan | None]:
    """For a file that needs no parser. None if there is nothing to show in it."""
    dialect = project.facts.dialect.name
    plan = _common(member, project, dialect)
    problems = plan.problems + _problems(member)
    is_shown = member.role in _SHOWN or (member.role is FileRole.PROJECT and member.layout.file.holds_sql)
    if not is_shown and not problems:
        return None
    text = member.text if member.role in (*_SHOWN, FileRole.PROJECT, FileRole.VARIABLES) else ""
    chunks = yield from chunks_of(member, project)
    options = replace(plan.options, is_disabled=member.role in NODES and project.is_disabled(member))
    given = ParseInput(text, RenderOptions(dialect))
    return replace(
        plan,
        input=given,
        options=options,
        problems=problems,
        chunks=chunks,
        hook_words=project.snapshot_hook_words(member) if member.parts else (),
    )


def hooked_plan(plan: LoadPlan, member: Member, project: Project, context: DbtContext) -> LoadPlan:
    """For a seed, a Python model or `dbt_project.yml`. All hooks go after its text, whose offsets must stay."""
    context = replace(context, hooks=tuple(("post_hook", text) for _, text in context.hooks))
    given = ParseInput("", replace(_common(member, project, plan.input.dialect).input.options, dbt=context))
    return replace(plan, input=given, chunks=None, hook_homes=project.hook_homes(member), hooked=plan)


def _common(member: Member, project: Project, dialect: str) -> LoadPlan:
    plan = member.document.plan(dialect)
    is_guess = project.facts.guesses_dialect and dialect == project.facts.dialect.name
    options = replace(
        plan.options,
        guesses_dialect=is_guess,
        is_untyped=is_guess and project.is_portable,
        has_missing_packages=project.facts.has_missing_packages,
        is_optional=member.role in (FileRole.QUERY, FileRole.ANALYSIS),
        is_analysis=member.role is FileRole.ANALYSIS,
        dbt_project=project.facts.base.project.lower(),
        is_installed=member.layout.host is not None and member.role in NODES,
        stored_as=project.stored_name(member) if member.role in NODES else ("", ""),
    )
    return replace(plan, options=options)


def _node(member: Member, project: Project) -> DbtNode | None:
    if member.role is FileRole.SNAPSHOT:
        return DbtNode(member.name, Kind.SNAPSHOT, SNAPSHOT_COLUMNS)
    types, has_contract = project.types_of(member)
    return DbtNode(member.name, types=types, has_contract=has_contract) if member.role is FileRole.MODEL else None


def _problems(member: Member) -> tuple[Problem, ...]:
    if member.role is FileRole.PROPERTIES:
        return member.properties.problems
    if member.role is FileRole.VARIABLES:
        return member.variables[1]
    if member.role is FileRole.CATALOG and member.catalog is None and not member.document.content.warning:
        return (Problem(Code.UNREADABLE_FILE, Severity.WARNING, 0, 0, "this file is not a catalog that dbt wrote"),)
    if member.role is FileRole.PYTHON_MODEL:
        return (Problem(Code.TEMPLATE, Severity.INFORMATION, 0, 0, "the columns of a Python model are not traced"),)
    return member.layout.file.problems if member.role is FileRole.PROJECT else ()


def _unknown_sources(member: Member, project: Project) -> tuple[Problem, ...]:
    """Only a warning, as a package or a branch that never runs may explain it."""
    sources, problems = project.facts.sources, []
    for question, word in member.outline.relations:
        if question.topic is Topic.SOURCE and question.subject not in sources and not member.layout.shared_folders:
            source, table = question.subject
            similar = closest(table, (name for owner, name in sources if owner == source))
            message = f'no source "{source}" with a table "{table}" is declared'
            problems.append(_undeclared(word, message, similar))
    return tuple(problems)


def _unknown_functions(member: Member, project: Project) -> tuple[Problem, ...]:
    known = project.facts.function_names
    return tuple(
        _undeclared(word, f'there is no function "{word.text}"', closest(word.text, sorted(known)))
        for word in member.outline.functions
        if word.text not in known and not project.facts.has_missing_packages
    )


def _undeclared(word: Word, message: str, similar: list[str]) -> Problem:
    hint = f'Did you mean "{similar[0]}"?' if similar else ""
    return Problem(Code.UNKNOWN_RELATION, Severity.WARNING, word.start, word.end, message, hint, tuple(similar))
