"""Small, seeded runs of the scripts in which a real database judges Headwater's predictions."""

from pathlib import Path

import pytest

from tests.judges import breaks, calls, changes, removals
from tests.judges.warehouse import generate
from tests.support.folders import write_files
from tests.support.postgres import running

SHOP = Path(__file__).resolve().parents[2] / "workspace_samples" / "shop"


@pytest.fixture(scope="module")
def server():
    with running() as started:
        yield started


@pytest.fixture(params=["shop", "generated"])
def folder(request, tmp_path):
    return SHOP if request.param == "shop" else write_files(tmp_path, generate(views=20))


def test_postgres_refuses_exactly_what_is_said_to_break(server, folder):
    verdict = breaks.judge(server, folder, trials=30)
    assert (verdict.unusable, verdict.disagreements) == ([], [])
    assert verdict.refusals >= 10


def test_all_that_changes_in_duckdb_was_predicted(folder):
    verdict = changes.judge(folder, trials=6)
    assert (verdict.unusable, verdict.missed) == (set(), [])
    assert verdict.differences >= 10


def test_all_that_routines_pass_on_in_postgres_was_predicted(server):
    verdict = calls.judge(server, range(6))
    assert verdict.missed == []
    assert verdict.differences >= 30


def test_diff_fails_on_all_that_dependents_said_would_break():
    count, faults = removals.judge(range(60))
    assert not faults
    assert count > 40
