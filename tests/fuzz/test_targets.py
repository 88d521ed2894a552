"""The fuzzers' checks hold for their seeds. A text on which a fuzzer finds a fault becomes a test."""

import pytest

from tests.fuzz.targets import CHECKS, cases, exposed_faults, seeds
from tests.fuzz.workspaces import KINDS, check_edits


@pytest.mark.parametrize("target", CHECKS)
def test_seeds(target):
    texts = seeds(target)[::5]
    assert texts
    with exposed_faults():
        for text, dialect in texts:
            CHECKS[target](text, dialect)


@pytest.mark.parametrize("kind", KINDS)
def test_edits_of_each_kind_of_file(kind, tmp_path):
    assert sum(check_edits(case, tmp_path / case["id"], 6) for case in cases(kind)[::7]) > 0


@pytest.mark.parametrize("faulty", ["syntax.reader.query", "syntax.dml.Output", "binder.bind._bind_statement"])
def test_a_fault_of_ours_is_not_hidden_from_the_fuzzers(monkeypatch, caplog, faulty):
    monkeypatch.setattr(f"headwater.{faulty}", lambda *_: 1 / 0)
    with exposed_faults(), pytest.raises(ZeroDivisionError):
        CHECKS["queries"]("SELECT a FROM t", "postgres")
    caplog.clear()  # The fault is this test's own.


@pytest.mark.parametrize(
    ("target", "dialect", "text"),
    [
        ("scripts", "clickhouse", "CREATE RECURSIVE VIEW ', N'SCHEMAnums (n) AS SELECT 1 UNION ALL SELECT n \n  "),
        ("templates", "duckdb", "{% macro units() %}{{ return(adapter.dispatch(c)) }}{"),
        ("templates", "duckdb", "{{ ref('a') }} {{ adapter.dispatch(1) }} {{ adapter.dispatch('b') }}"),
        ("templates", "duckdb", "{{ ref('a') }} {{ context[1] }} {{ context[c] }} {{ context['b'] }}"),
    ],
)
def test_broken_texts_hold(target, dialect, text):
    with exposed_faults():
        CHECKS[target](text, dialect)
