"""Runs each case of `tests/cases/` from files on disk to lineage JSON, with an empty cache and again."""

import json
import random
from pathlib import Path

import pytest
import yaml

from headwater.export.lineage_json import encode
from headwater.export.report import lineage
from headwater.workers.lanes import Lanes
from headwater.workspace.loading import bindings
from headwater.workspace.workspace import Workspace
from tests.support.agreement import check_agreement
from tests.support.cases import check_case
from tests.support.folders import write_files

CASES = [
    pytest.param(case, id=case["id"])
    for path in sorted(Path(__file__).with_name("cases").glob("*.yaml"))
    for case in yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
]


@pytest.fixture(scope="module")
def lanes():
    """Starting workers takes far longer than a case does, so the cases share them."""
    lanes = Lanes.for_batch()
    yield lanes
    lanes.close()


def loaded(case, folder, lanes):
    workspace = Workspace(dialect=case.get("dialect"), lanes=lanes)
    workspace.add_path(folder)
    index = workspace.load()
    workspace.cache.close()
    return index


@pytest.mark.parametrize("case", CASES)
def test_case(case, lanes, tmp_path, monkeypatch):
    monkeypatch.setattr(bindings, "_SMALLEST_BODY", 0)
    folder = write_files(tmp_path / "folder", case["files"])
    index = loaded(case, folder, lanes)
    report = encode(lineage(index))
    check_case(case, json.loads(report))
    assert encode(lineage(loaded(case, folder, lanes))) == report, "the cache gives another result"
    check_agreement(index, random.Random(case["id"]))
