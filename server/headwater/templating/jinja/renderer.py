"""Renders a template once for each side of its unknown conditions, and traces the SQL back to it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from headwater.base.source_map import Origin, Segment, SourceMap
from headwater.model.files import Included
from headwater.model.names import FRAGMENT_PREFIX
from headwater.model.problems import Code, Problem, Severity
from headwater.templating.dbt.context import HOOKS
from headwater.templating.dbt.keys import INNER_KEYS
from headwater.templating.jinja.compiler import CompiledTemplate, compile_traced
from headwater.templating.jinja.library import Library
from headwater.templating.jinja.pieces import TemplatePart, TemplateText
from headwater.templating.jinja.quoted import quoted_positions
from headwater.templating.jinja.run import CURRENT, Answers, BranchExplorer, RenderRun
from headwater.templating.jinja.sandbox import MacroReturn
from headwater.templating.jinja.scope import HookText, TemplateScope
from headwater.templating.jinja.values import matches_no_value
from headwater.templating.mapped_sql import ExpansionLimitError, MappedSql, SqlBuilder
from headwater.templating.results import (
    INCREMENTAL,
    MENTION_PREFIX,
    SEPARATOR,
    Hook,
    MacroArgument,
    ModelKey,
    Rendered,
    Rendering,
)

MAX_TEMPLATE_LENGTH = 2_000_000
MAX_RENDERINGS = 6
_MAX_HOOK_RENDERINGS = 24
_MAX_MENTIONS = 500
_SHORTEST_CAPTURE = 8
_FRAGMENT = re.compile(r"\$\{\?([^{}]*)\}")
_PROSE = re.compile(r"<[\w -]+>|(?!.*\b(?:from|join) )\w+(?: \w+)+", re.IGNORECASE)
_VARIABLE_TAG = re.compile(r"""\{\{-?\s*(?:env_)?var\s*\(\s*['"](\w+)""")
_WORD = re.compile(r"(?<![\w${])[^\W\d]\w*+(?![.(])")
_UNKNOWN_HOOK = MappedSql(FRAGMENT_PREFIX + "}", SourceMap((Segment(0, 0, 0, Origin.GENERATED),)))
_compile_hook = lru_cache(maxsize=2048)(compile_traced)


@dataclass
class _RenderOutput:
    run: RenderRun
    scope: TemplateScope


def render_template(text: str, scope: Callable[[], TemplateScope], library: Library | None = None) -> Rendered:
    """Only a dbt model has no library."""
    try:
        if len(text) > MAX_TEMPLATE_LENGTH:
            raise ExpansionLimitError(f"it is longer than {MAX_TEMPLATE_LENGTH:,} characters")
        compiled = compile_traced(text, library.path if library else "")
        outputs = _explore(compiled, scope, library)
        rendered = _Assembler(text, compiled, library).assemble(outputs)
    except (ExpansionLimitError, RecursionError, MemoryError) as error:
        reason = error if isinstance(error, ExpansionLimitError) else "it nests too deeply"
        problem = Problem(Code.UNANALYSED, Severity.WARNING, 0, 0, f"the template was not rendered: {reason}")
        return Rendered("", problems=(problem,))
    for output in outputs:
        output.scope.close()
    return rendered


def render_value(text: str, scope: Callable[[], TemplateScope]) -> str | None:
    """The first rendering alone, or None if it fails."""
    try:
        compiled = compile_traced(text)
        output = _render_once(compiled, scope, RenderRun())
    except (ExpansionLimitError, RecursionError, MemoryError):
        return None
    return None if compiled.error or output.run.failures else output.run.sql


def _explore(
    compiled: CompiledTemplate, scope: Callable[[], TemplateScope], library: Library | None
) -> list[_RenderOutput]:
    """A rendering for each branch. If any succeeds, those that fail are taken to be impossible combinations."""
    explorer, is_dbt = BranchExplorer(), library is None
    outputs: list[_RenderOutput] = []
    answers: Answers | None = {}
    while answers is not None and len(outputs) < MAX_RENDERINGS:
        outputs.append(_render_once(compiled, scope, RenderRun(is_dbt, explorer, dict(answers), library=library)))
        answers = explorer.next_answers(outputs[-1].run.answers)
    if answers is not None:
        outputs[0].run.gaps.append((0, "the columns may be incomplete: there are too many unknown conditions to try"))
    if is_dbt and not any(output.run.has_sql or output.run.failures for output in outputs):
        return [_render_switched_off(compiled, scope) or outputs[0]]
    return [output for output in outputs if not output.run.failures] or outputs[:1]


def _render_switched_off(compiled: CompiledTemplate, scope: Callable[[], TemplateScope]) -> _RenderOutput | None:
    """The query of a model that is all inside a false `if`. It is still a relation, as a disabled one is."""
    output = _render_once(compiled, scope, RenderRun(is_dbt=True, seeks_query=True))
    output.run.gaps.insert(0, (0, "names are not checked, as a condition leaves out this model's query"))
    output.run.unbuilt += 1
    return output if output.run.has_sql and not output.run.failures else None


def _render_hook(text: str, scope: TemplateScope, model: RenderRun) -> dict[MappedSql, bool]:
    """Each rendering, and whether it is partial. What a hook meets says nothing of the model's query."""
    explorer, found = BranchExplorer(), dict[MappedSql, bool]()
    answers: Answers | None = {}
    with suppress(ExpansionLimitError, RecursionError, MemoryError):
        compiled = _compile_hook(text)
        for _ in range(_MAX_HOOK_RENDERINGS):
            run = RenderRun(True, explorer, dict(answers or {}), stand_ins=model.stand_ins, defaulted=model.defaulted)
            output = _render_once(compiled, lambda: scope, run, finishes=False)
            run.parts[:0] = run.queries
            assembler = _Assembler(text, compiled, None)
            is_partial = assembler.add(output, is_first=True).is_partial
            found.setdefault(assembler.mapped, is_partial)
            if run.failures or compiled.error:
                break
            if (answers := explorer.next_answers(run.answers)) is None:
                return found
    return found | {_UNKNOWN_HOOK: True}


def _render_once(
    compiled: CompiledTemplate, scope: Callable[[], TemplateScope], run: RenderRun, *, finishes: bool = True
) -> _RenderOutput:
    output, token = _RenderOutput(run, scope()), CURRENT.set(run)
    run.scope = output.scope
    try:
        for sql in compiled.render(output.scope):
            run.parts.append((run.position, str(sql)))  # Jinja passes on whatever a `call` block returns.
        if finishes:
            output.scope.finish()
    except MacroReturn:
        pass
    except (ExpansionLimitError, RecursionError, MemoryError):
        raise
    except Exception as error:
        run.failures.append((run.position, str(error)))
    finally:
        CURRENT.reset(token)
    return output


class _Assembler:
    def __init__(self, text: str, compiled: CompiledTemplate, library: Library | None) -> None:
        self._text = text
        self._compiled = compiled
        self._is_dbt = library is None
        self._included_files = library.included if library else {}
        self._included = SqlBuilder(text)
        """The same SQL, mapped to the included files."""
        self._builder = SqlBuilder(text)
        self._captured = [literal for literal in compiled.captured if len(literal.text) >= _SHORTEST_CAPTURE]
        self._problems: dict[tuple[int, Severity], Problem] = {}
        self._hook_words: set[str] = set()

    @property
    def mapped(self) -> MappedSql:
        return self._builder.finish()

    def assemble(self, outputs: list[_RenderOutput]) -> Rendered:
        renderings: dict[str, Rendering] = {}
        for output in outputs:
            sql = " ".join(output.run.sql.split()) if len(outputs) > 1 else ""
            if sql not in renderings and not (renderings and (not sql or len(self._compiled.snapshots) > 1)):
                renderings[sql] = self.add(output, is_first=not renderings)
        keys = tuple(self._keys(outputs)) if len(self._compiled.snapshots) < 2 else ()
        mentions = tuple(self._mentions(outputs))
        asked = dict.fromkeys(each for output in outputs for each in output.run.asked)
        hooks = tuple(self._hooks(outputs))
        if error := self._compiled.error:
            code, severity = (Code.SYNTAX, Severity.ERROR) if self._is_dbt else (Code.TEMPLATE, Severity.WARNING)
            self._problems = {(0, severity): Problem(code, severity, *error[0], f"invalid Jinja: {error[1]}")}
        mapped, added = self.mapped, [output.scope.added_columns for output in outputs]
        return Rendered(
            mapped.sql,
            mapped.source_map,
            tuple(self._problems.values()),
            renderings=tuple(renderings.values()),
            keys=keys,
            mentions=mentions,
            added_columns=added[0]
            if len({tuple(column.name for column in each or ()) for each in added}) == 1
            else None,
            is_disabled=any(output.scope.is_disabled for output in outputs),
            hooks=hooks,
            hook_words=tuple(sorted(self._hook_words)),
            asked=tuple((_span(self._compiled.piece_at(position)), sql) for position, sql in asked),
            may_be_ephemeral=any(output.scope.may_be_ephemeral for output in outputs),
            stand_ins=tuple(sorted({name for output in outputs for name in output.run.stand_ins})),
            defaulted=tuple(sorted({name for output in outputs for name in output.run.defaulted})),
            overridden=max(output.scope.overridden for output in outputs),
            snapshots=tuple((name, start) for start, name in self._compiled.snapshots.items()),
            included=Included(tuple(self._included_files.values()), self._included.finish().source_map),
        )

    def add(self, output: _RenderOutput, *, is_first: bool) -> Rendering:
        run, end = output.run, len(self._text)
        if not is_first:
            self._builder.add(SEPARATOR, end, end)
        start, builder = self._builder.length, SqlBuilder(self._text)
        included = SqlBuilder(self._text)
        for number, (position, sql) in enumerate(self._with_names_for_prose(run.parts)):
            if part := run.included_parts.get(number):
                builder.add(part.sql, *_span(self._compiled.piece_at(position)))
                included.extend(part)
            else:
                self._trace(builder, position, sql)
                if self._included_files:
                    included.add(sql, 0, 0)
        mapped = builder.finish()
        final = output.scope.postprocess(mapped.sql)
        self._builder.extend(final.after(mapped.source_map))
        if self._included_files:
            self._included.add("" if is_first else SEPARATOR, 0, 0)
            self._included.extend(final.after(included.finish().source_map))
        gaps, fragments = self._doubts(output)
        for position, reason in (*run.notes, *fragments, *gaps[:1]):
            self._note(position, Severity.INFORMATION, reason)
        for position, message in run.failures[:1]:
            self._note(position, Severity.WARNING, f"the template could not be fully rendered: {message}"[:300])
        is_partial = bool(gaps or run.failures or self._compiled.error)
        is_guess = any(name != INCREMENTAL for name in run.answers)
        is_known = len(gaps) == run.unbuilt and not (run.failures or run.notes or fragments or self._compiled.error)
        answers = tuple(run.answers.items())
        return Rendering(start, is_partial, is_guess, matches_no_value(run.answers), is_partial and is_known, answers)

    def _with_names_for_prose(self, parts: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Turns a qualifier whose variable holds prose, such as "fill me in", into a placeholder."""
        for (position, sql), (_, following) in pairwise([*parts, (0, "")]):
            is_prose = following.startswith(".") and _PROSE.fullmatch(sql)
            variable = _VARIABLE_TAG.match(self._text, self._compiled.piece_at(position).start) if is_prose else None
            yield position, f"${{{variable[1]}}}" if variable else sql

    def _doubts(self, output: _RenderOutput) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
        """The gaps of a rendering, and the tags that give unknown SQL. Those inside a string do not count."""
        run = output.run
        fragments = [
            (position, f'the SQL that "{fragment[1]}" gives is not known, so the columns may be incomplete')
            for position, sql in run.parts
            if (fragment := _FRAGMENT.search(sql)) and not self._compiled.piece_at(position).is_text
        ]
        quoted = quoted_positions(run.parts, output.scope.string_quotes) if run.gaps or fragments else set()
        return [gap for gap in run.gaps if gap[0] not in quoted], [tag for tag in fragments if tag[0] not in quoted]

    def _trace(self, builder: SqlBuilder, position: int, sql: str) -> None:
        piece = self._compiled.piece_at(position)
        if piece.is_text:
            builder.add(sql, piece.start, piece.end, Origin.COPIED)
        elif sql:
            self._trace_tag(builder, piece, sql, piece.strings + self._captured)

    def _trace_tag(self, builder: SqlBuilder, tag: TemplatePart, sql: str, literals: list[TemplateText]) -> None:
        """The tag generates its output, apart from the words that are copies of the literals."""
        position = 0
        for index, literal in _copies(sql, literals) if literals else ():
            builder.add(sql[position:index], *_span(tag))
            origin = Origin.ARGUMENT if tag.start <= literal.start < tag.end else Origin.COPIED
            builder.add(literal.text, literal.start, literal.start + len(literal.text), origin)
            position = index + len(literal.text)
        builder.add(sql[position:], *_span(tag))

    def _keys(self, outputs: list[_RenderOutput]) -> Iterator[ModelKey]:
        """Puts a model's keys in comments at the end, so that they have a place in the SQL."""
        keys = dict.fromkeys(key for output in outputs for key in output.scope.model_keys)
        tags = [each for each in self._compiled.pieces if not each.is_text] if keys else []
        for setting, purpose, sql in keys:
            given = [
                (tag, tag.strings_of(setting, INNER_KEYS)) for tag in tags if setting in self._text[tag.start : tag.end]
            ]
            written = [(tag, each.start) for tag, strings in given for each in strings if each.text == sql]
            # One that is computed has the place of the tag that sets it.
            for tag, start in written or [(tag, 0) for tag, _ in given[:1]]:
                self._builder.add(MENTION_PREFIX, *_span(tag))
                line = re.sub(r"[\r\n]", " ", sql)
                yield ModelKey(purpose, line, self._builder.length)
                if written:
                    # dbt puts a key into SQL as it stands, so a name in it needs its own quotes.
                    self._builder.add(line, start, start + len(line), Origin.COPIED)
                else:
                    self._builder.add(line, *_span(tag))

    def _mentions(self, outputs: list[_RenderOutput]) -> Iterator[MacroArgument]:
        """Puts the words given to unknown macros in a last comment, so that they have a place in the SQL."""
        arguments = [argument for output in outputs for argument in output.run.arguments]
        words = list(dict.fromkeys((position, word) for position, text in arguments for word in _WORD.findall(text)))
        for position, word in words[:_MAX_MENTIONS]:
            tag = self._compiled.piece_at(position)
            self._builder.add(MENTION_PREFIX, *_span(tag))
            yield MacroArgument(word, self._builder.length)
            inside = [
                TemplateText(string.start + index, word)
                for string in tag.strings
                for index, _ in _copies(string.text, [TemplateText(0, word)])
            ]
            self._trace_tag(self._builder, tag, word, inside)

    def _hooks(self, outputs: list[_RenderOutput]) -> Iterator[Hook]:
        scopes = {hook: output.scope for output in outputs for hook in output.scope.hooks}
        for hook, scope in scopes.items():
            renderings, written = _render_hook(hook.text, scope, outputs[0].run), self._place_of(hook)
            is_sure = len(renderings) == 1 and all(hook in output.scope.hooks for output in outputs)
            for mapped, is_partial in renderings.items():
                if is_partial or FRAGMENT_PREFIX in mapped.sql:
                    self._hook_words.update(re.findall(r"\w+", hook.text.lower()))
                start = self._builder.length
                self._builder.extend(mapped.after(written))
                # `this` means only the first of several snapshots.
                is_partial |= len(self._compiled.snapshots) > 1
                if mapped.sql.strip():
                    end = self._builder.length
                    yield Hook(start, end, hook.is_pre, is_partial, is_sure, hook.inherited, mapped.source_map)

    def _place_of(self, hook: HookText) -> SourceMap:
        """From a hook's text to the template: one string, or the pieces of which its setting is made."""
        builder, tags = SqlBuilder(self._text), [each for each in self._compiled.pieces if not each.is_text]
        setters = [tag for tag in tags if "hook" in self._text[tag.start : tag.end]]
        whole = [each.start for tag in tags for each in tag.strings if each.text == hook.text]
        if hook.inherited is not None:
            builder.add(hook.text, 0, 0)
        elif whole:
            builder.add(hook.text, whole[0], whole[0] + len(hook.text), Origin.COPIED)
        else:
            given = (tag.strings_of(name, ("sql",), in_calls=True) for tag in setters for name in HOOKS)
            literals = [*(each for strings in given for each in strings), *self._captured]
            self._trace_tag(builder, (setters or tags)[-1], hook.text, literals)
        return builder.finish().source_map

    def _note(self, position: int, severity: Severity, message: str) -> None:
        piece = self._compiled.piece_at(position)
        self._problems.setdefault((piece.start, severity), Problem(Code.TEMPLATE, severity, *_span(piece), message))


def _span(piece: TemplatePart) -> tuple[int, int]:
    return piece.start, piece.end


def _copies(sql: str, literals: list[TemplateText]) -> list[tuple[int, TemplateText]]:
    """Where literals stand in the SQL as whole words, in order. A longer one wins, and of equal ones the last."""
    found, taken = [], bytearray(len(sql) if literals else 0)
    for literal in sorted(literals, key=lambda literal: (-len(literal.text), -literal.start)):
        size = len(literal.text)
        index = sql.find(literal.text) if _WORD.search(literal.text) else -1
        while index >= 0:
            if not (_is_mid_word(sql, index) or _is_mid_word(sql, index + size) or taken.count(1, index, index + size)):
                found.append((index, literal))
                taken[index : index + size] = b"\1" * size
            index = sql.find(literal.text, index + size)
    return sorted(found)


def _is_mid_word(text: str, index: int) -> bool:
    return 0 < index < len(text) and text[index - 1 : index + 1].replace("_", "a").isalnum()
