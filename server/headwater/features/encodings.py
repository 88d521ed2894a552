"""Tells which findings may come from a wrongly decoded file."""

from collections.abc import Iterator
from itertools import chain, takewhile

from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.model.files import SourceFile
from headwater.model.problems import Code, Problem


def guessed_file_behind(index: Index, step: Step, problem: Problem) -> SourceFile | None:
    """Text that is all ASCII reads alike in any encoding, so a mistake in such a statement stays an error."""
    script = index.script(step.path)
    if script and _doubt_in(script.file):
        # The second byte of a character may look like a backslash, and so move a quote for the rest of the file.
        earlier = takewhile(lambda each: each is not step, script.offsets) if problem.code is Code.SYNTAX else ()
        steps = chain([step], earlier)
        if not all(index.sql(each, (each.statement.start, each.statement.end)).isascii() for each in steps):
            return script.file
    if index.sql(step, (problem.start, problem.end)).isascii():
        return None
    return next(filter(_doubt_in, _files_upstream(index, step)), None)


def _doubt_in(file: SourceFile) -> Problem | None:
    return next((problem for problem in file.problems if problem.code is Code.ENCODING), None)


def _files_upstream(index: Index, step: Step) -> Iterator[SourceFile]:
    steps, seen = [step], {step}
    for each in steps:
        if file := index.file(each.path):
            yield file
        bound = index.bound(each)
        for relation in bound.binding.relations if bound else ():
            sources = (index.registry.makers.get(relation), *index.writers(relation))
            steps += (new := [source for source in sources if source and source not in seen])
            seen.update(new)
