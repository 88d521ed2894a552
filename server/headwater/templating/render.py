"""Turns a text into SQL: `[[rewrite]]` first, then Jinja, then other templates' branches, then placeholders."""

import re

from msgspec import Struct, field
from msgspec.structs import replace

from headwater.base.source_map import Origin
from headwater.model.problems import Code, Problem, Severity
from headwater.model.settings import Rewrite, Variable
from headwater.templating import branches, placeholders
from headwater.templating.dbt.context import DbtContext, Question
from headwater.templating.includes import Includes
from headwater.templating.jinja.detection import is_template
from headwater.templating.mapped_sql import MAX_SQL_LENGTH, ExpansionLimitError, MappedSql, SqlBuilder
from headwater.templating.results import SEPARATOR, Rendered, Rendering
from headwater.templating.rewrites import rewrite


class RenderOptions(Struct, frozen=True):
    dialect: str = ""
    variables: dict[str, Variable] = field(default_factory=dict)
    rewrites: tuple[Rewrite, ...] = ()
    dbt: DbtContext | None = None
    includes: Includes = Includes()


def needs_rendering(text: str, options: RenderOptions) -> bool:
    """A quick test. Where it is false, the text is its own SQL."""
    return (
        bool(options.rewrites or options.dbt)
        or is_template(text, options.variables)
        or branches.has_branches(text)
        or placeholders.may_have_values(text, options.variables)
    )


def render(text: str, options: RenderOptions) -> Rendered:
    """Never raises: a step that fails is left out, with a warning."""
    rendered = _rewrite(text, options)
    if options.dbt or is_template(rendered.sql, options.variables):
        rendered = follow(rendered, _render_jinja(rendered.sql, options))
    if options.dbt is None and branches.has_branches(rendered.sql):
        rendered = _branch(rendered)
    if options.dbt is None and placeholders.may_have_values(rendered.sql, options.variables):
        rendered = _fill(rendered, options)
    return rendered


def _rewrite(text: str, options: RenderOptions) -> Rendered:
    mapped, problems = MappedSql(text), []
    for rule in options.rewrites:
        try:
            mapped = rewrite(mapped.sql, rule).after(mapped.source_map)
        except (re.error, IndexError, ExpansionLimitError) as error:
            problems.append(_skipped(f"the rewrite {rule.pattern!r} was not applied: {error}"))
    return Rendered(mapped.sql, mapped.source_map, tuple(problems))


def _render_jinja(text: str, options: RenderOptions) -> Rendered:
    from headwater.templating.dbt.scope import DbtScope
    from headwater.templating.jinja.library import Library
    from headwater.templating.jinja.plain import PlainScope
    from headwater.templating.jinja.renderer import render_template

    dbt, asked = options.dbt, set[Question]()
    if dbt is None:
        library = Library(options.includes, lambda other: _rewrite(other, options).mapped)
        rendered = render_template(text, lambda: PlainScope(text, options.variables), library)
        return replace(rendered, requests=tuple(sorted(library.requests)))
    rendered = render_template(text, lambda: DbtScope(dbt, options.dialect, options.variables, asked))
    return replace(rendered, questions=tuple(sorted(asked)))


def follow(earlier: Rendered, later: Rendered) -> Rendered:
    """A later step's result, with its positions taken back through the earlier one."""
    problems = list(earlier.problems)
    for problem in later.problems:
        start, end = earlier.source_map.to_source(problem.start, problem.end)
        problems.append(replace(problem, start=start, end=end))
    source_map = later.mapped.after(earlier.source_map).source_map
    snapshots = tuple((name, earlier.source_map.to_source(start, start)[0]) for name, start in later.snapshots)
    return replace(later, source_map=source_map, problems=tuple(problems), snapshots=snapshots)


def _branch(rendered: Rendered) -> Rendered:
    (texts, is_complete), size = branches.versions_of(rendered.sql), len(rendered.sql)
    kept = texts[: 1 + MAX_SQL_LENGTH // (size + len(SEPARATOR))]
    if not is_complete or len(kept) < len(texts):
        problem = _skipped("some branches were not read: there are too many to try")
        rendered = replace(rendered, problems=(*rendered.problems, problem))
    if len(kept) == 1:
        return replace(rendered, sql=kept[0])
    builder, renderings, start = SqlBuilder(rendered.sql), list[Rendering](), 0
    for text in kept:
        builder.add(SEPARATOR if renderings else "", size, size)
        start = builder.length
        builder.add(text, 0, size, Origin.COPIED)
        own = rendered.renderings or [Rendering(0)]
        renderings += (replace(each, start=start + each.start, is_guess=True) for each in own)
    mentions = tuple(replace(each, start=start + each.start) for each in rendered.mentions)
    return replace(_changed(rendered, builder.finish()), renderings=tuple(renderings), mentions=mentions)


def _fill(rendered: Rendered, options: RenderOptions) -> Rendered:
    try:
        filled = placeholders.fill(rendered.sql, options.dialect, options.variables)
    except ExpansionLimitError as error:
        problem = _skipped(f"the file's placeholders were not filled: {error}")
        return replace(rendered, problems=(*rendered.problems, problem))

    def moved(offset: int) -> int:
        return min(filled.source_map.to_rendered(offset), default=(0, 0))[0]

    return replace(
        _changed(rendered, filled),
        renderings=tuple(replace(each, start=moved(each.start)) for each in rendered.renderings),
        mentions=tuple(replace(each, start=moved(each.start)) for each in rendered.mentions),
    )


def _changed(rendered: Rendered, step: MappedSql) -> Rendered:
    """With the SQL that a later step has made of its own."""
    included = step.included_after(rendered.included)
    return replace(rendered, sql=step.sql, source_map=step.after(rendered.source_map).source_map, included=included)


def _skipped(message: str) -> Problem:
    return Problem(Code.TEMPLATE, Severity.WARNING, 0, 0, message)
