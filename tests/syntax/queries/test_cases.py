"""SQL beside its IR. `tests/support/ir_text.py` gives the notation."""

from pathlib import Path

import pytest
import yaml

from headwater.model.names import Name
from headwater.model.problems import Code, Severity
from headwater.model.queries import PivotColumn
from tests.support.ir_text import rendered, walk
from tests.support.parsing import Parsed

OFFSET = 100


def cases(*names):
    found = []
    for name in names:
        by_dialect = yaml.safe_load((Path(__file__).parent / "cases" / f"{name}.yaml").read_text(encoding="utf-8"))
        for dialect, entries in by_dialect.items():
            found += [pytest.param(dialect, case, id=f"{dialect}: {case['sql'][:60]}") for case in entries]
    return found


def written(sql, node):
    return sql[node.start - OFFSET : node.end - OFFSET]


def check(dialect, case, **options):
    parsed = Parsed(dialect, case["sql"], OFFSET, **options)
    result = parsed.node
    assert rendered(result, dialect) == case["ir"]
    made_up = {node.name for node in walk(result) if isinstance(node, PivotColumn)}
    for name in walk(result):
        if isinstance(name, Name) and name.start < name.end and name not in made_up:
            assert written(case["sql"], name).strip("\"`'[]") == name.text
    return parsed.problems, parsed.statement.is_partial


@pytest.mark.parametrize(("dialect", "case"), cases("expressions"))
def test_expression(dialect, case):
    assert check(dialect, case, is_expression=True) == ([], False)


@pytest.mark.parametrize(("dialect", "case"), cases("queries", "writes", "placeholders"))
def test_statement(dialect, case):
    assert check(dialect, case) == ([], False)


@pytest.mark.parametrize(("dialect", "case"), cases("hidden"))
def test_placeholder_that_hides_sql_is_no_problem(dialect, case):
    assert check(dialect, case) == ([], True)


@pytest.mark.parametrize(("dialect", "case"), cases("broken"))
def test_broken_text_is_repaired_with_one_error(dialect, case):
    (problem,), is_partial = check(dialect, case)
    assert (problem.code, problem.severity, is_partial) == (Code.SYNTAX, Severity.ERROR, True)
    assert (written(case["sql"], problem), problem.message) == (case["at"], case["message"])


def spaces_in(sql):
    return [at for at, char in enumerate(sql) if char == " "]


@pytest.mark.parametrize(("dialect", "case"), cases("queries", "writes"))
def test_every_prefix_has_at_most_one_problem_inside_it(dialect, case):
    for end in range(len(case["sql"])):
        problems = Parsed(dialect, case["sql"][:end]).problems
        assert len(problems) <= 1
        assert all(0 <= problem.start <= problem.end <= end for problem in problems)


@pytest.mark.parametrize(("dialect", "case"), cases("queries", "writes"))
def test_a_fragment_anywhere_is_no_error(dialect, case):
    sql = case["sql"]
    for at in spaces_in(sql):
        problems = Parsed(dialect, sql[:at] + " ${?macro}" + sql[at:]).problems
        assert not [problem for problem in problems if problem.code is Code.SYNTAX]
