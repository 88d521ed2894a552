"""The places where a rename leaves the old name, though it may be meant there."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from headwater.base.lines import Lines
from headwater.base.work import Work, collect
from headwater.binder.messages import counted
from headwater.dialects.table import get_dialect
from headwater.ide.rename.sites import RenameSubject
from headwater.impact.row_types import row_type_uses
from headwater.impact.text_search import UnreadSearch, word_pattern
from headwater.index.definitions import DBT_KINDS
from headwater.index.index import Index
from headwater.index.scripts import Script
from headwater.lineage.graph import graph_of
from headwater.model.problems import Code
from headwater.templating.dbt.comments import code_of

_MAX_LINES_TOLD = 3
_MAX_OTHER_FILES = 10


class Leftover(NamedTuple):
    file: str
    """As answers name it."""
    line: int = 0
    """0 for a file that could not be read."""
    is_other_file: bool = False
    """Whether the search of files that are not analysed found it. Those come the likeliest first."""


def leftovers(index: Index, subject: RenameSubject, unparsed: Mapping[str, str]) -> Work[list[Leftover]]:
    """`unparsed` has, by name, the texts that are code but not statements: dbt's settings, macros and Python."""
    word, lowered = word_pattern(subject.name), subject.name.lower()
    table = cache(lambda: word_pattern(*table_names(index, subject)))  # They may be thousands, and are seldom sought.
    edited = {site.location.path for site in subject.sites}
    starts = {(site.location.path, site.location.start + quote) for site in subject.sites for quote in (0, 1)}
    search = UnreadSearch(index, subject.name, subject.owners, starts, is_column=not subject.relations)
    left = []
    for path in sorted(index.paths if subject.owners else edited):
        script = index.script(path)
        if script and not script.file.text and any(each.code is Code.UNREADABLE_FILE for each in script.file.problems):
            left.append(Leftover(script.file.relative_path))
        elif script and lowered in script.lowered_text:
            file = script.file
            mentions = (yield from search.in_script(script)) if subject.owners else []
            found = [mention.location.start for mention in mentions]
            is_template = not file.sql.startswith(file.text)
            if is_template and (path in edited or file.problems or table().search(file.text)):
                found += yield from collect(_in_tags(script, word))
            lines = (file.lines.line_at(start) + 1 for start in found if (path, start) not in starts)
            left += [Leftover(file.relative_path, line) for line in lines]
        yield
    for name in () if subject.relations else table_names(index, subject):
        for use in row_type_uses(index, name, subject.name, is_named=True):
            place, user = use.location, index.file(use.location.path)
            if user and (place.path, place.start) not in starts:
                left.append(Leftover(user.relative_path, user.lines.line_at(place.start) + 1))
            yield
    # A hook or a macro can reach any model as `this`, without its name.
    is_model = any(graph_of(index).relations.get(owner).kind in DBT_KINDS for owner in subject.owners)
    named_starts = {(held.relative_path, start) for path, start in starts if (held := index.file(path))}
    for name, text in unparsed.items() if subject.owners else ():
        if lowered in text.lower() and (is_model or table().search(text)):
            lines_of = Lines(text)
            found = [match.start() for match in word.finditer(text) if (name, match.start()) not in named_starts]
            left += [Leftover(name, lines_of.line_at(start) + 1) for start in found]
        yield
    return left


def table_names(index: Index, subject: RenameSubject) -> list[str]:
    """Those of the relations that the subject is, or is a column of."""
    relations = graph_of(index).relations
    return [relations.get(owner).name.rpartition(".")[2] for owner in subject.owners]


def warning_of(name: str, places: Sequence[Leftover]) -> str:
    """It names every file that no other answer would. The rest, if they are many, are counted."""
    folded = [place for place in places if place.is_other_file and place.line][_MAX_OTHER_FILES:]
    shown = {(place.file, place.line) for place in {*places} - {*folded} if place.line}
    told = []
    for file, own in groupby(sorted(shown), key=lambda place: place[0]):
        lines = [f"{file}:{line}" for _, line in own]
        more = f" and {len(lines) - _MAX_LINES_TOLD} more there" if len(lines) > _MAX_LINES_TOLD else ""
        told.append(", ".join(lines[:_MAX_LINES_TOLD]) + more)
    unread = [place.file for place in places if not place.line]
    sentences = []
    if told:
        sentences.append(f'"{name}" also stands in text that is not analysed, and was left there: {", ".join(told)}.')
    if folded:
        sentences.append(
            f"It is in {counted(len(folded), 'more file')} too, which Find Dependents lists before a rename."
        )
    if unread:
        sentences.append(f'"{name}" may stand in what could not be read: {", ".join(unread)}.')
    return " ".join(sentences)


def _in_tags(script: Script, word: re.Pattern[str]) -> Iterator[int]:
    """In the parts of a template that did not become SQL: its configuration, and branches that were not taken.

    The strings of a hook count as such.
    """
    file = script.file
    for match in word.finditer(file.text):
        places = file.source_map.to_rendered(match.start() + 1) if file.source_map.segments else ()
        is_in_hook = match[0].lower() in file.hook_words
        code = code_of(file.sql, get_dialect(file.dialect)) if is_in_hook else ""
        if not any(start == end and code[start - 1 : start] != " " for start, end in places):
            yield match.start()
