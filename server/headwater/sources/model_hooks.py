"""Makes a dbt node's hooks statements of its file, before and after its query."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from headwater.base.source_map import Origin
from headwater.dialects.table import get_dialect
from headwater.model.files import Borrowed, Location, PlacedChunk, SourceFile
from headwater.model.names import FRAGMENT_PREFIX, PLACEHOLDER, REF_SCHEMA
from headwater.model.statements import Alter, Create, Drop, Output, Rename, Statement, statements_in, with_statements
from headwater.sources.parsing import ParsedFile
from headwater.templating.combining import unsure
from headwater.templating.dbt.comments import code_of
from headwater.templating.mapped_sql import SqlBuilder
from headwater.templating.renderings import softened
from headwater.templating.results import SEPARATOR, Hook, Rendered

_WORD = re.compile(r"[^\W\d]\w*")
_NOT_COLUMN = r"(?:constraint|primary|foreign|unique|check|index|key|partition|row\s++access|search\s++optimization)\b"
_MAY_ADD_COLUMN = re.compile(
    rf"\balter\s++table\b[^;]*?\b(?:add\s++(?!(?:if\s++not\s++exists\s++)?{_NOT_COLUMN})|(?:rename|change)\s++(?!to\b))"
    r"|(?:\A|;)\s*+(?:call|do|exec|execute|\$\{)",
    re.IGNORECASE,
)
"""A routine, dynamic SQL or an unknown statement may do so too."""
_WHOLE_GRANT = re.compile(r"\s*+(?:grant|revoke)\b[^(]*+", re.IGNORECASE)
_MAY_ADD = "a hook of the model may add some"
_NOT_KNOWN = "a part of the hook is not known"


class HookHome(NamedTuple):
    """Where YAML gives a hook."""

    place: Location | None
    """None unless its text stands there as it is."""
    is_shared: bool
    """Whether it is in `dbt_project.yml`, and so may be for many models."""


def without_hooks(parsed: ParsedFile) -> ParsedFile:
    if not (parsed.rendered and parsed.rendered.hooks):
        return parsed
    rendered, end = parsed.rendered, parsed.rendered.hooks[0].start
    kept = replace(
        rendered.source_map, segments=tuple(each for each in rendered.source_map.segments if each.start < end)
    )
    chunks = tuple(each for each in parsed.chunks if each.start < end)
    return ParsedFile(replace(rendered, sql=rendered.sql[:end], source_map=kept), chunks)


def with_hooks(file: SourceFile, parsed: ParsedFile, homes: Sequence[HookHome]) -> SourceFile:
    """`file` was made from what `without_hooks` left."""
    rendered, node = parsed.rendered, file.dbt_node
    if not (rendered and rendered.hooks):
        return file
    script = _Script(file, rendered, parsed.chunks, homes)
    script.add_hooks(is_pre=True)
    script.add_model()
    script.add_hooks(is_pre=False)
    mapped = script.builder.finish()
    return replace(
        file,
        sql=mapped.sql,
        source_map=mapped.source_map,
        chunks=tuple(script.chunks),
        borrowed=tuple(script.borrowed),
        hook_words=tuple(sorted(script.words)),
        dbt_node=node and replace(node, doubt=_MAY_ADD if script.may_add else ""),
    )


class _Script:
    """The SQL in the order in which it runs. Of what is not analysed, only the words are kept."""

    def __init__(
        self, file: SourceFile, rendered: Rendered, parsed: Sequence[PlacedChunk], homes: Sequence[HookHome]
    ) -> None:
        self._file, self._rendered, self._parsed, self._homes = file, rendered, parsed, homes
        self._seen: set[tuple[bool, str]] = set()
        self.builder = SqlBuilder(file.text)
        self.chunks: list[PlacedChunk] = []
        self.borrowed: list[Borrowed] = []
        self.words = set(rendered.hook_words)
        self.may_add = False

    def add_model(self) -> None:
        self._separate()
        file, shift = self._file, self.builder.length
        whole = SqlBuilder(file.sql)
        whole.copy(0, len(file.sql))
        self.builder.extend(whole.finish().after(file.source_map))
        self.chunks += (each.shifted(shift) for each in file.chunks)

    def add_hooks(self, *, is_pre: bool) -> None:
        for hook in self._rendered.hooks:
            home = HookHome(None, False) if hook.inherited is None else self._homes[hook.inherited]
            for placed in self._parsed if hook.is_pre == is_pre else ():
                if hook.start <= placed.start < hook.end and self._is_analysed(hook, placed, home):
                    self._add(hook, placed, home)

    def _is_analysed(self, hook: Hook, placed: PlacedChunk, home: HookHome) -> bool:
        sql = self._rendered.sql[placed.start : placed.end]
        # The renderings of one hook have statements in common.
        if (key := (hook.is_pre, " ".join(sql.split()).strip("; "))) in self._seen and not hook.is_sure:
            return False
        self._seen.add(key)
        code, statements = code_of(sql, get_dialect(self._file.dialect)), list(statements_in(placed.chunk.blocks))
        is_remade = any(map(_remakes_model, statements))
        is_guessed = hook.is_partial and "${" in code
        is_read = bool(statements) and not (is_remade or is_guessed)
        is_read &= not any(each.problems or each.gaps for each in statements)
        is_exact = is_read and not hook.is_partial and "${" not in code
        is_exact &= any(isinstance(each.effect, Alter) for each in statements)
        self.may_add |= is_remade or FRAGMENT_PREFIX in code or bool(not is_exact and _MAY_ADD_COLUMN.search(code))
        if not is_read and not _WHOLE_GRANT.fullmatch(code):
            self.words.update(_WORD.findall(PLACEHOLDER.sub(" ", sql).lower()))
        elif sql.count(REF_SCHEMA) > code.count(REF_SCHEMA):
            # A routine that is given a model's name in a string may be given its columns so too.
            self.words.update(each[0].lower() for each in _WORD.finditer(sql) if code[each.start()] == " ")
        if not is_read:
            # A mistake is marked only where the model's own text has it.
            problems = (each for statement in statements for each in statement.problems)
            starts = [placed.start + each.start for each in problems]
            is_own = any(self._rendered.source_map.origin(each, each) is Origin.COPIED for each in starts)
            return is_own and not (is_remade or hook.is_partial or "${" in code)
        # What each model writes to a log is no part of that model's lineage.
        return REF_SCHEMA in code or not home.is_shared

    def _add(self, hook: Hook, placed: PlacedChunk, home: HookHome) -> None:
        self._separate()
        start, part = self.builder.length, SqlBuilder(self._rendered.sql)
        part.copy(placed.start, placed.end)
        self.builder.extend(part.finish().after(self._rendered.source_map))
        if home.place:
            part = SqlBuilder(self._rendered.sql[hook.start : hook.end])
            part.copy(placed.start - hook.start, placed.end - hook.start)
            own = part.finish().after(hook.source_map).source_map
            self.borrowed.append(Borrowed(start, self.builder.length, home.place, own))
        blocks = with_statements(placed.chunk.blocks, _without_result)
        placed = PlacedChunk(start, self.builder.length, placed.chunk).with_blocks(blocks)
        placed = softened(placed, _NOT_KNOWN) if hook.is_partial else placed
        self.chunks.append(placed if hook.is_sure else unsure(placed))

    def _separate(self) -> None:
        self.builder.add(SEPARATOR if self.builder.length else "", 0, 0)


def _without_result(statement: Statement) -> list[Statement]:
    """dbt throws away the rows that a hook selects."""
    return [replace(statement, effect=None) if isinstance(statement.effect, Output) else statement]


def _remakes_model(statement: Statement) -> bool:
    """Whether it makes, renames or drops the table of a model, whose definition is still its query."""
    effect = statement.effect
    names = effect.names if isinstance(effect, Drop) else (effect.name,) if isinstance(effect, Create | Rename) else ()
    names += (effect.new_name,) if isinstance(effect, Rename) else ()
    return any(REF_SCHEMA in name.key for name in names)
