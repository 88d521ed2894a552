"""Tells which findings may come from a wrongly decoded file."""

import re
from collections.abc import Iterator
from itertools import chain, takewhile

from headwater.dialects.table import get_dialect
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import graph_of
from headwater.model.files import SourceFile
from headwater.model.problems import Code, Problem
from headwater.syntax.lexer import tokens_in
from headwater.syntax.words import STRING

_BEFORE_SIGN = re.compile(r"[^\x00-\x7f][\\`\[\]{}]")


def guessed_file_behind(index: Index, step: Step, problem: Problem) -> SourceFile | None:
    """Text that is all ASCII reads alike in any encoding, so a mistake in such a statement stays an error."""
    script = index.script(step.path)
    if script and _doubt_in(script.file):
        # The second byte of a character may look like a backslash, and so move a quote for the rest of the file.
        earlier = takewhile(lambda each: each is not step, script.offsets) if problem.code is Code.SYNTAX else ()
        steps = chain([step], earlier)
        if any(_may_be_misread(index, each, script.file.dialect) for each in steps):
            return script.file
    if index.sql(step, (problem.start, problem.end)).isascii():
        return None
    return next(filter(_doubt_in, _files_upstream(index, step)), None)


def _may_be_misread(index: Index, step: Step, dialect: str) -> bool:
    """What a comment or a string holds does not matter, unless it may have moved a quote."""
    sql = index.sql(step, (step.statement.start, step.statement.end))
    if sql.isascii():
        return False
    code = (token.text for token in tokens_in(sql, 0, len(sql), get_dialect(dialect)) if token.word != STRING)
    return bool(_BEFORE_SIGN.search(sql)) or not all(map(str.isascii, code))


def _doubt_in(file: SourceFile) -> Problem | None:
    return next((problem for problem in file.problems if problem.code is Code.ENCODING), None)


def _files_upstream(index: Index, step: Step) -> Iterator[SourceFile]:
    steps, seen, followed = [step], {step}, set[str]()
    for each in steps:
        if file := index.file(each.path):
            yield file
        bound = index.bound(each)
        for relation in graph_of(index).relations.joins.expanded(bound.binding.relations, followed) if bound else ():
            sources = (index.registry.makers.get(relation), *index.writers(relation))
            steps += (new := [source for source in sources if source and source not in seen])
            seen.update(new)
