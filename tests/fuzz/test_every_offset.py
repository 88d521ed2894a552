"""Every request, anywhere in the samples and in what they were while being typed, gets an answer inside its file.

The tests take a sample of places. For all of them: `python -m tests.fuzz.test_every_offset 1 1`.
"""

import sys
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec import Struct, structs

from headwater.diagnostics.collect import diagnostics
from headwater.diagnostics.fixes import fixes
from headwater.diagnostics.unused import UnusedColumns
from headwater.ide import call_hierarchy, definition, macros
from headwater.ide.code_lens import dependent_count, lens_places
from headwater.ide.highlights import highlights
from headwater.ide.hover import hover
from headwater.ide.references import references
from headwater.ide.rename.refusal import RefusedError
from headwater.ide.symbols import document_symbols
from headwater.impact.dependents import dependents
from headwater.impact.diff.comparison import compare
from headwater.impact.diff.edit_notes import edit_notes
from headwater.impact.subjects import subject_at
from headwater.lineage.cards import focus_at, graph_view
from headwater.lineage.graph import graph_of
from headwater.model.files import Location
from headwater.service import editing
from headwater.workspace.loading.cache import Cache
from headwater.workspace.workspace import Workspace
from tests.fuzz.targets import exposed_faults

SAMPLES = sorted(path for path in (Path(__file__).parents[2] / "workspace_samples").iterdir() if path.is_dir())


def _answers_at(workspace, path, offset):
    at = workspace.index, path, offset
    yield hover(*at, str)
    yield definition.definition(*at), definition.declaration(*at), highlights(*at)
    yield macros.macro_definitions(*at), macros.macro_references(*at, True)
    yield list(references(*at, True))
    yield focus_at(*at)
    yield fixes(workspace.index, Location(path, offset, offset))
    yield workspace.run(editing.complete(workspace, path, offset))
    with suppress(RefusedError):
        yield workspace.run(editing.rename(workspace, path, offset, "renamed"))
    if subject := subject_at(*at):
        graph = graph_of(workspace.index)
        yield [workspace.run(ask(workspace.index, subject)) for ask in (dependents, call_hierarchy.sources)]
        nodes = [root.node for root in call_hierarchy.roots(graph, subject) if root.node]
        yield [
            [*workspace.run(call_hierarchy.incoming(graph, node)), *call_hierarchy.outgoing(graph, node)]
            for node in nodes
        ]


def _answers_on(workspace, path, saved):
    index, unused, view = workspace.index, UnusedColumns(path), graph_view(workspace.index)
    yield diagnostics(index, path), document_symbols(index, path)
    yield [(place, dependent_count(index, relation)) for relation, place in lens_places(index, path)]
    list(unused.refresh(index))
    yield unused.hints(index, {})
    list(view.prepare(view.ids))
    yield [view.card(relation, lambda location: {}) for relation in view.ids]
    yield list(edit_notes(saved, index, workspace.run(compare(saved, index))))


def _check_places(index, answer):
    if isinstance(answer, Location):
        file = index.file(answer.path)
        assert 0 <= answer.start <= answer.end <= (len(file.text) if file else answer.end), f"{answer} is out of range"
    elif isinstance(answer, Struct):
        _check_places(index, structs.astuple(answer))
    elif isinstance(answer, list | tuple | dict):
        for part in answer.values() if isinstance(answer, dict) else answer:
            _check_places(index, part)


class Sweep:
    def __init__(self, workspace):
        self.workspace = workspace
        self.saved = workspace.load().with_changes([])
        self.counts = Counter()
        self.faults = {}

    def visit(self, path, text, offsets):
        workspace = self.workspace
        workspace.inventory.set_buffer(path, text)
        workspace.load()
        self._check(text, _answers_on(workspace, path, self.saved))
        for offset in offsets:
            self._check(f"{text[:offset]}$0{text[offset:]}", _answers_at(workspace, path, offset))
        self.counts.update(texts=1, offsets=len(offsets))

    def _check(self, marked, answers):
        try:
            for answer in answers:
                _check_places(self.workspace.index, answer)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            self.faults.setdefault((place.filename, place.lineno), f"{marked}\n{traceback.format_exc()}")


def sweep(sample, stride, stride_in_prefixes):
    """Each prefix is asked at its end, and at earlier offsets that move with its length."""
    with exposed_faults(), Workspace(cache=Cache(None)) as workspace:
        workspace.add_path(sample)
        run = Sweep(workspace)
        for path in sorted(run.saved.paths):
            text = run.saved.file(path).text
            run.visit(path, text, range(0, len(text) + 1, stride))
            for length in range(0, len(text), stride):
                run.visit(path, text[:length], range(length, -1, -stride_in_prefixes))
            workspace.inventory.set_buffer(path, None)
    return run


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_every_request_is_answered(sample):
    run = sweep(sample, 131, 499)
    assert not run.faults, "\n".join(run.faults.values())
    assert run.counts["offsets"] > 10


if __name__ == "__main__":
    faults = 0
    for each in SAMPLES:
        result = sweep(each, *map(int, sys.argv[1:]))
        print(each.name, dict(result.counts), *result.faults.values(), sep="\n", flush=True)
        faults += len(result.faults)
    sys.exit(bool(faults))
