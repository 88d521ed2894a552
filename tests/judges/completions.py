"""The text itself judges completion.

    python -m tests.judges.completions FOLDER [--trials 500] [--seed 0] [--dialect D]

Each trial cuts a random column reference short, often to nothing, and asks what could stand there. The cut takes the
rest of the name, of its line, or of its file. It exits with 1 if the real column is offered less than 98% of the time
after either of the first two. A cut to the end of the file often takes `FROM` too, so that is only reported.
"""

import argparse
import random
import re
import sys
from dataclasses import dataclass, field

from headwater.ide.completion.items import CandidateKind
from headwater.ide.rename.sites import all_steps
from headwater.service.editing import complete
from headwater.workspace.workspace import Workspace

TARGET = 0.98
CUTS = {"name": r"", "line": r"[^\r\n]*", "file": r"(?s:.*)"}
"""What goes with the rest of the name."""


@dataclass
class Verdict:
    trials: int = 0
    misses: list[str] = field(default_factory=list)

    @property
    def rate(self):
        return 1 - len(self.misses) / self.trials if self.trials else 0


def judge(folder, trials, seed=0, dialect=None):
    """A verdict for each kind of cut."""
    chance, verdicts = random.Random(seed), {cut: Verdict() for cut in CUTS}
    with Workspace(dialect=dialect) as workspace:
        workspace.add_path(folder)
        references = list(_references(workspace.load()))
        for file, place, name in chance.sample(references, min(trials, len(references))):
            cursor = place.start + chance.choice([0, chance.randrange(place.end - place.start)])
            for cut, verdict in verdicts.items():
                rest = re.sub(CUTS[cut], "", file.text[place.end :], count=1)
                verdict.trials += 1
                if name.lower() not in _offered(workspace, file.path, file.text[:cursor] + rest, cursor):
                    verdict.misses.append(f"{file.relative_path}:{file.lines.line_at(cursor) + 1}: {name}")
            workspace.inventory.set_buffer(file.path, None)
    return verdicts


def _references(index):
    for step in sorted(all_steps(index), key=index.position):
        file = index.file(step.path)
        places = {index.locate(step, (use.start, use.end)): use.column.name for use in index.trace(step).uses}
        for place, name in sorted(places.items()):
            if name and file.text[place.start : place.end].strip('"`[]').lower() == name.lower():
                yield file, place, name


def _offered(workspace, path, text, cursor):
    workspace.inventory.set_buffer(path, text)
    workspace.run(workspace.prepare([path]))
    found = workspace.run(complete(workspace, path, cursor))
    return {each.label.lower() for each in found.candidates if each.sort is CandidateKind.COLUMN} if found else set()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dialect")
    options = parser.parse_args()
    verdicts = judge(options.folder, options.trials, options.seed, options.dialect)
    for cut in ("name", "line"):
        for miss in verdicts[cut].misses:
            print(f"missed without the rest of the {cut}: {miss}")
    for cut, verdict in verdicts.items():
        print(f"Without the rest of the {cut}, the real column is offered in {verdict.rate:.1%} of {verdict.trials}")
    return min(verdicts["name"].rate, verdicts["line"].rate) < TARGET


if __name__ == "__main__":
    sys.exit(main())
