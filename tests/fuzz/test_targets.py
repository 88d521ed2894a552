"""The fuzzers' checks hold for their seeds. A text on which a fuzzer finds a fault becomes a case of its layer."""

import pytest

from tests.fuzz.targets import CHECKS, exposed_faults, seeds


@pytest.mark.parametrize("target", CHECKS)
def test_seeds(target):
    texts = seeds(target)[::5]
    assert texts
    with exposed_faults():
        for text, dialect in texts:
            CHECKS[target](text, dialect)


@pytest.mark.parametrize(
    "faulty", ["syntax.lowering.queries.query", "syntax.queries.Output", "binder.bind._bind_statement"]
)
def test_a_fault_of_ours_is_not_hidden_from_the_fuzzers(monkeypatch, faulty):
    monkeypatch.setattr(f"headwater.{faulty}", lambda *_: 1 / 0)
    with exposed_faults(), pytest.raises(ZeroDivisionError):
        CHECKS["lowering"]("SELECT a FROM t", "postgres")
