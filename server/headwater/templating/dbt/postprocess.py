"""Corrects rendered SQL where a stand-in for a relation, or for its columns, does not read as the real thing would."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from headwater.dialects.record import Dialect
from headwater.model.names import FRAGMENT_PREFIX, REF_SCHEMA
from headwater.templating.dbt.comments import code_of
from headwater.templating.dbt.context import DbtFunction
from headwater.templating.dbt.names import spell
from headwater.templating.dbt.stars import OWNER
from headwater.templating.mapped_sql import MappedSql, SqlBuilder

_NAME = r"""(?:(?:[\w$]|\$\{[^{}]*\})+|"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\])"""
_REF = re.compile(rf"{REF_SCHEMA}\.(?P<name>{_NAME})")
_CLAUSE = r"(?:where|on|using|join|left|right|inner|full|cross|natural|group|order|having|qualify|limit|union|except)"
_NO_ALIAS = re.compile(rf"\s*(?:[,);]|\Z|{_CLAUSE}\b)", re.IGNORECASE)
_ONLY_SOURCE = r"\bfrom\s+{}(?:\s+(?:as\s+)?\w+)??\s*(?:[);]|\Z|(?:where|qualify|order|limit|union)\b)"
_JOINED_SOURCE = r"from\s+{}(?:\s+(?:as\s+)?(?P<alias>\w+))??\s*(?:,|\b(?:join|left|right|inner|full|cross)\b)"
_SAMPLE = r"""["`\[]?\$\{{{}(?:\.(?:name|column|quoted))?\}}["`\]]?"""
_SAMPLE_ITEM = re.compile(
    rf"(?:,|\bselect)\s*(?:\w+\.)?(?P<item>{_SAMPLE.format('(?P<label>[^{}.]*[.]columns)')}"
    rf"(?:\s+(?:as\s+)?{_SAMPLE.format('(?P=label)')})?)(?=\s*(?:,|from\b))",
    re.IGNORECASE,
)
_UNKNOWN_CTES = re.compile(r"\A\s*+(?P<opening>\$\{\?[^{}]*\}\s*,)(?=\s*\w+\s+as\s*\()", re.IGNORECASE)
"""An unknown macro that writes the start of a WITH clause, which the model carries on."""
_FROM = re.compile(r"[()]|\bfrom\b", re.IGNORECASE)
SCHEMA = "${this.schema}"
_MAX_PARTITION = re.compile(r"_dbt_max_partition\b")
"""A variable that dbt declares before an incremental model on BigQuery."""
_LAST_SEMICOLON = re.compile(r";(?=\s*+\Z)")
_PLAIN_TYPE = re.compile(r"\w[\w ,<>()\[\]]*")

Edit = tuple[int, int, str]


class SampleColumn(NamedTuple):
    """The one column that stood for all those of a relation that are not known."""

    label: str
    relation: str
    known: tuple[str, ...]
    """As SQL."""


def postprocess(
    sql: str, rules: Dialect, aliases: Mapping[str, str], samples: list[SampleColumn], starred: list[str], header: str
) -> MappedSql:
    """`aliases` has each model that the template refers to, as SQL, with the name of its table if that differs.

    With a `header`, the SQL is the body of that function.
    """
    owners, lowered = list(OWNER.finditer(sql)), sql.lower()
    samples = [each for each in set(samples) if f"${{{each.label.lower()}" in lowered]
    aliased = {model: alias for model, alias in aliases.items() if alias and f"{alias.lower()}." in lowered}
    # Most models give no reason to tell code from comments and strings.
    code = code_of(sql, rules) if owners or samples or aliased or header or FRAGMENT_PREFIX in sql else ""
    used = {model for model, alias in aliased.items() if _is_known_by(alias, model, code)}
    edits = [*_ref_edits(sql, code, aliases, used), *(edit for each in samples for edit in _star_edits(code, each))]
    edits += [(*found.span(), _owner(code, found, starred)) for found in owners]
    edits += [(*found.span(), "${max_partition}") for found in _MAX_PARTITION.finditer(sql)]
    edits += [(*found.span("opening"), "with ") for found in _UNKNOWN_CTES.finditer(code)]
    if header:
        edits += [(0, 0, f"{header} return ("), (len(sql), len(sql), "\n)")]
        edits += [(*found.span(), " ") for found in _LAST_SEMICOLON.finditer(code)]
    if not edits:
        return MappedSql(sql)
    builder, position = SqlBuilder(sql), 0
    for start, end, text in sorted(edits):
        if start >= position:
            builder.copy(position, start)
            builder.add(text, start, end)
            position = end
    builder.copy(position, len(sql))
    return builder.finish()


def function_header(rules: Dialect, function: DbtFunction) -> str:
    """dbt takes a query or an expression as the body, and so does `RETURN`."""
    arguments = ", ".join(f"{spell(rules, name)} {_type(type_)}" for name, type_ in function.arguments)
    return f"create function {spell(rules, function.name)}({arguments}) returns {_type(function.returns)}"


def _type(written: str) -> str:
    return written if _PLAIN_TYPE.fullmatch(written) else "variant"


def _ref_edits(sql: str, code: str, aliases: Mapping[str, str], used: set[str]) -> Iterator[Edit]:
    """dbt writes a relation in quotes, so a word may touch it. A longer name made from it is another table."""
    for ref in _REF.finditer(sql):
        name, start = ref["name"], ref.start()
        if sql[start - 1 : start].isalpha():
            yield start, start, " "
        if name in aliases:
            if name in used and code[start] != " " and _NO_ALIAS.match(code, ref.end()):
                yield ref.end(), ref.end(), f" {aliases[name]}"
        elif model := next(
            (each for each in aliases if name.removeprefix(each).isalpha() and name.startswith(each)), None
        ):
            yield (end := ref.start("name") + len(model)), end, " "
        else:
            yield start, start + len(REF_SCHEMA), SCHEMA


def _is_known_by(alias: str, model: str, sql: str) -> bool:
    """Whether columns are qualified by the name that the model has in the warehouse."""
    if f"{model}." in sql or f"{alias.lower()}." not in sql.lower():
        return False
    return re.search(rf"(?<![\w.]){re.escape(alias)}\.", sql, re.IGNORECASE) is not None


def _star_edits(sql: str, sample: SampleColumn) -> Iterator[Edit]:
    """A select list that copies each unknown column of its only table is a star, which keeps their lineage."""
    for match in _SAMPLE_ITEM.finditer(sql):
        if match["label"].lower() != sample.label.lower():
            continue
        only_source = re.compile(_ONLY_SOURCE.format(re.escape(sample.relation)), re.IGNORECASE)
        if only_source.match(sql, _next_from(sql, match.end())):
            yield *match.span("item"), f"* except ({', '.join(sample.known)})" if sample.known else "*"


def _owner(sql: str, place: re.Match[str], starred: list[str]) -> str:
    """The qualifier that keeps a star to its own relation, if that is joined to others."""
    number = int(place["number"])
    if number >= len(starred):
        return ""
    joined = re.compile(_JOINED_SOURCE.format(re.escape(starred[number])), re.IGNORECASE)
    source = joined.match(sql, _next_from(sql, place.end()))
    return f"{source['alias'] or starred[number]}." if source else ""


def _next_from(sql: str, position: int) -> int:
    """Where the select list around a position ends. If the position is in brackets, the end of the text."""
    depth = 0
    for token in _FROM.finditer(sql, position):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth < 0:
            break
        if depth == 0 and token[0] != ")":
            return token.start()
    return len(sql)
