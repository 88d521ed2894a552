"""Small, seeded runs of the scripts that judge rename and completion."""

from pathlib import Path

from tests.judges import completions, renames
from tests.support.postgres import running

SHOP = Path(__file__).resolve().parents[2] / "workspace_samples" / "shop"


def test_postgres_still_runs_all_after_each_rename():
    with running() as server:
        verdict = renames.judge(server, SHOP, trials=25)
    assert (verdict.accepted, verdict.failures) == (25, [])
    assert verdict.statements >= 15
    assert verdict.refusals


def test_completion_offers_the_real_column():
    verdicts = completions.judge(SHOP, trials=40)
    assert (verdicts["name"].trials, verdicts["name"].misses) == (40, [])
    assert verdicts["line"].rate >= 0.9
