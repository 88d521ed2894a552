"""The places where a rename leaves the old name, though it may be meant there."""

import re
from collections.abc import Iterator

from headwater.features.rename.sites import Subject
from headwater.features.unread import UnreadSearch, word_pattern
from headwater.index.index import Index
from headwater.index.scripts import Script
from headwater.model.files import Location


def leftovers(index: Index, subject: Subject) -> Iterator[Location]:
    word, lowered = word_pattern(subject.name), subject.name.lower()
    edited = {site.location.path for site in subject.sites}
    starts = {(site.location.path, site.location.start + quote) for site in subject.sites for quote in (0, 1)}
    search = UnreadSearch(index, subject.name, subject.owners, starts, is_column=not subject.relations)
    for path in sorted(index.paths if subject.owners else edited):
        script = index.script(path)
        if script and lowered in script.file.text.lower():
            found = [mention.location for mention in search.in_script(script)] if subject.owners else []
            found += _in_tags(script, word) if path in edited or script.file.problems else ()
            yield from (location for location in sorted(found) if (path, location.start) not in starts)


def _in_tags(script: Script, word: re.Pattern[str]) -> Iterator[Location]:
    """In the parts of a template that did not become SQL: its configuration, and branches that were not taken."""
    file = script.file
    for match in word.finditer(file.text) if file.sql != file.text else ():
        places = file.source_map.to_rendered(match.start() + 1) if file.source_map.segments else ()
        if not any(start == end for start, end in places):
            yield Location(file.path, *match.span())
