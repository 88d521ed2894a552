"""SQL with markers: `--- name` starts a file, `$0` is the cursor, and `-- ^^^ label` marks the line above."""

import re
import textwrap
from dataclasses import dataclass, field

from headwater.model.files import Location
from tests.support.indexes import ROOT, index_of

_CARETS = re.compile(r"\s*--\s*\^")
_MARK = re.compile(r"(\^+) ?([^^]*)")


@dataclass
class Fixture:
    files: dict = field(default_factory=dict)
    cursor: tuple = ()
    marks: list = field(default_factory=list)
    """Each a location and its label. Carets without a label share the next one on their line."""

    def index(self, dialect="postgres"):
        return index_of(self.files, dialect)

    def marked(self, label):
        return sorted(location for location, own in self.marks if own == label)

    def show(self, locations):
        """Locations in a form that reads well in a failed assertion."""
        shown = []
        for location in locations:
            name = location.path.removeprefix(ROOT)
            before = self.files[name][: location.start]
            place = f"{before.count(chr(10)) + 1}:{len(before.rpartition(chr(10))[2]) + 1}"
            shown.append(f"{name}:{place} {self.files[name][location.start : location.end]}")
        return shown


def parse_fixture(text):
    fixture, name, line_start = Fixture(), "query.sql", 0
    for line in textwrap.dedent(text).strip("\n").split("\n"):
        if line.startswith("--- "):
            name = line.removeprefix("--- ")
        elif _CARETS.match(line):
            label = ""
            for mark in reversed(list(_MARK.finditer(line))):
                label = mark[2].strip() or label
                fixture.marks.append(
                    (Location(ROOT + name, line_start + mark.start(1), line_start + mark.end(1)), label)
                )
        else:
            line_start = len(fixture.files.get(name, ""))
            if "$0" in line:
                fixture.cursor = (ROOT + name, line_start + line.index("$0"))
            fixture.files[name] = fixture.files.get(name, "") + line.replace("$0", "") + "\n"
    return fixture
