"""Finds a name in text whose meaning is not known, so that a rename can warn of it."""

import re
from collections.abc import Iterator

from headwater.features.cursor import steps_at
from headwater.features.rename.dbt_tests import is_yaml
from headwater.features.rename.sites import Subject
from headwater.index.index import Index
from headwater.index.scripts import Script, Step
from headwater.model.files import Location
from headwater.model.statements import Create, Kind
from headwater.syntax.lexer import tokens_in
from headwater.syntax.lexicon import lexicon_of

_NAME_OR_PROSE = re.compile(r"[\s-]*(?:#|(?:name|description|label):)")


def unread_mentions(index: Index, subject: Subject) -> Iterator[Location]:
    word = re.compile(rf"(?<!\w){re.escape(subject.name)}(?!\w)", re.IGNORECASE)
    edited = {site.location.path for site in subject.sites}
    starts = {(site.location.path, site.location.start + quote) for site in subject.sites for quote in (0, 1)}
    lowered = subject.name.lower()
    for path in sorted(edited if subject.is_local else index.paths):
        script = index.script(path)
        if script and lowered in script.file.text.lower():
            in_file = _in_yaml(script, word) if is_yaml(path) else _in_statements(script, word)
            found = [] if subject.is_local else list(in_file)
            found += _in_tags(script, word) if path in edited or script.file.problems else ()
            yield from (location for location in sorted(found) if (path, location.start) not in starts)


def _in_statements(script: Script, word: re.Pattern[str]) -> Iterator[Location]:
    """In those that could not be read, and in those that are passed over, as `GRANT` is."""
    file = script.file
    for placed in file.chunks:
        starts = (match.start() for match in word.finditer(file.sql, placed.start, placed.end))
        unread = [start for start in starts if not _is_read(next(steps_at(script, start, start), None))]
        tokens = tokens_in(file.sql, placed.start, placed.end, lexicon_of(file.dialect)) if unread else ()
        for token in tokens:  # Comments are no tokens.
            if unread and token.end > unread[0]:
                inside = [start for start in unread if token.start <= start < token.end]
                unread = [start for start in unread if start >= token.end]
                yield from (Location(file.path, *file.source_map.to_source(start, start + 1)) for start in inside)


def _in_yaml(script: Script, word: re.Pattern[str]) -> Iterator[Location]:
    """In the arguments of tests, and the like. An entry's own name is read, and prose does not matter."""
    file = script.file
    for match in word.finditer(file.text):
        if not _NAME_OR_PROSE.match(file.lines.line_text(file.lines.line_at(match.start()))):
            yield Location(file.path, *match.span())


def _in_tags(script: Script, word: re.Pattern[str]) -> Iterator[Location]:
    """In the parts of a template that did not become SQL: its configuration, and branches that were not taken."""
    file = script.file
    for match in word.finditer(file.text) if file.sql != file.text else ():
        places = file.source_map.to_rendered(match.start() + 1) if file.source_map.segments else ()
        if not any(start == end for start, end in places):
            yield Location(file.path, *match.span())


def _is_read(step: Step | None) -> bool:
    if step is None or step.statement.problems or step.statement.is_partial:
        return False
    effect = step.statement.effect
    return not (isinstance(effect, Create) and effect.kind is Kind.TRIGGER)
