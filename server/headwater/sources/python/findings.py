"""Gathers the texts of a program that may be SQL, and makes snippets of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from headwater.base.source_map import Origin, SourceMap
from headwater.model.names import FRAGMENT_PREFIX
from headwater.model.problems import UNKNOWN_TEXT, Doubt, Reason
from headwater.model.settings import Variable
from headwater.sources.operators import with_params
from headwater.sources.python.likeness import is_like_sql, starts_as_sql
from headwater.sources.snippets import as_template
from headwater.syntax.dynamic.texts import UNSURE_ARMS, Hole, Piece, Text, Variant, substituted, variants_of
from headwater.templating.mapped_sql import MappedSql, SqlBuilder
from headwater.templating.render import RenderOptions
from headwater.templating.results import Snippet

_BEFORE_VALUE = re.compile(r"(?:[=<>+/-]|\b(?:between|i?like|interval|limit|offset|top)|\bin\s*+\(?)\s*+\Z", re.I)
_BEFORE_NAME = re.compile(
    r"\b(?:catalog|database|exists|from|index|into|join|only|references|schema|table|truncate|update|use|using|view)\s++"
    r"""(?:[\w.`"\[\]-]|\$\{\w++\}|(?!))*+\Z""",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"\b(?:select|values|on|returning)\b", re.IGNORECASE)
_NOT_CODE = re.compile(r"'[^']*+'|--[^\n]*+\n|(?P<open>'|--)")
_ESCAPED_COLON = re.compile(r"\\:")
_BOUND_ESCAPE = re.compile(r"%%|\\:")
_LOOK_BACK = 200
_UNKNOWN_ROWS = "its rows are filled in when it runs"
_NOT_RUN_HERE = Reason(Doubt.FRAGMENT, "the program may complete this text before it runs it")


@dataclass(eq=False)
class Finding:
    text: Text
    at: int
    """Where it is used."""
    is_run: bool = False
    """Whether it is handed to a call that runs SQL."""
    is_cell: bool = False
    is_surely_sql: bool = True
    """False where calls of that name also take other languages."""
    is_bound: bool = False
    """Whether a driver puts values in it."""
    may_not_run: bool = False
    params: dict[str, Variable] = field(default_factory=dict)
    gap: str = ""
    reader: str = ""
    may_add_columns: bool = False
    is_replaced: bool = False
    """Whether a statement that saves its rows stands for it."""


def snippets_of(
    findings: list[Finding], code: MappedSql, options: RenderOptions, doubt: Reason | None
) -> Iterator[Snippet]:
    """`findings` are in the order of their evaluation. `doubt` is about them all."""
    for finding, variants, are_sure in sorted(_distinct(findings), key=lambda each: each[0].at):
        own = with_params(options, finding.params)
        for variant in variants:
            mapped, gap = _assembled(variant, code.source_map, own)
            yield Snippet(
                as_template(mapped, own),
                is_sure=finding.is_run and are_sure and not gap,
                gap=finding.gap or gap or ("" if are_sure else UNSURE_ARMS),
                doubt=doubt or (None if finding.is_run else _NOT_RUN_HERE),
                may_not_run=finding.may_not_run or not finding.is_run,
                reader=finding.reader,
                may_add_columns=finding.may_add_columns,
            )


def _distinct(findings: list[Finding]) -> Iterator[tuple[Finding, list[Variant], bool]]:
    """A text that is not run counts only if no other was made of it."""
    done: set[object] = set()
    used: set[int] = set()
    for finding in (*(each for each in findings if each.is_run), *(e for e in reversed(findings) if not e.is_run)):
        variants, kept = variants_of(_as_sent(finding)), []
        for variant in variants.covering:
            starts = [part.start for part in variant if isinstance(part, Piece) and part.text.strip()]
            is_new = (variant, repr(finding.params)) not in done if finding.is_run else used.isdisjoint(starts[:1])
            if starts and is_new and _is_sql(variant, finding):
                kept.append(variant)
        for variant in kept:
            done.add((variant, repr(finding.params)))
            used.update(part.start for part in variant if isinstance(part, Piece))
        if kept and not finding.is_replaced:
            yield finding, kept, variants.are_sure


def _as_sent(finding: Finding) -> Text:
    """Drivers double a percent sign, and SQLAlchemy escapes a colon."""
    escapes = _BOUND_ESCAPE if finding.is_bound else _ESCAPED_COLON
    return substituted(finding.text, escapes, lambda escape: (Piece(escape[0][1], finding.at, finding.at),))


def _is_sql(variant: Variant, finding: Finding) -> bool:
    text = "".join(part.text if isinstance(part, Piece) else "x_" for part in variant)
    return finding.is_cell or (starts_as_sql if finding.is_run and finding.is_surely_sql else is_like_sql)(text)


def _assembled(variant: Variant, source_map: SourceMap, options: RenderOptions) -> tuple[MappedSql, str]:
    """With its gap, if it has one."""
    builder, sql, gaps = SqlBuilder(""), "", set[str]()
    for part, following in zip(variant, (*variant[1:], None), strict=True):
        if isinstance(part, Piece):
            text, is_copy = part.text, part.is_copy
        else:
            is_repeated = sum(isinstance(each, Hole) and each.name == part.name for each in variant[:_LOOK_BACK]) > 1
            is_qualifier = is_repeated and isinstance(following, Piece) and following.text.startswith(".")
            gap = "" if is_qualifier or part.name in options.variables else _gap_of(part, sql)
            text, is_copy = f"{FRAGMENT_PREFIX if gap == UNKNOWN_TEXT else '${'}{part.name}}}", False
            gaps.add(gap)
        builder.add(text, part.start, part.end, Origin.COPIED if is_copy else Origin.GENERATED)
        sql += text
    return builder.finish().after(source_map), UNKNOWN_TEXT if UNKNOWN_TEXT in gaps else max(gaps, default="")


def _gap_of(hole: Hole, before: str) -> str:
    """Empty where it stands for a table's name or for a value."""
    start = max(len(before) - _LOOK_BACK, 0)
    if hole.is_value or _BEFORE_VALUE.search(before, start) or _BEFORE_NAME.search(before, start):
        return ""
    if any(each["open"] for each in _NOT_CODE.finditer(before)):
        return ""
    return _UNKNOWN_ROWS if [each.lower() for each in _CLAUSE.findall(before)[-1:]] == ["values"] else UNKNOWN_TEXT
