"""Builds the sample with dbt-duckdb, and compares the columns that DuckDB then has with ours.

dbt needs other versions of some libraries, so it lives in an environment of its own:
put its `dbt` on the path, or name it in `HEADWATER_TEST_DBT`.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from headwater.features.lineage import lineage
from headwater.project.workspace import Workspace

SAMPLE = Path(__file__).parents[3] / "workspace_samples" / "dbt_shop"
DBT = os.environ.get("HEADWATER_TEST_DBT") or shutil.which("dbt")


@pytest.mark.skipif(not DBT, reason="dbt-duckdb is not installed: see docs/dbt.md")
def test_each_model_has_the_columns_that_dbt_builds(tmp_path):
    root = shutil.copytree(SAMPLE, tmp_path / "shop", ignore=shutil.ignore_patterns("target", "*.duckdb"))
    with Workspace() as workspace:
        workspace.add_path(root)
        relations = lineage(workspace.load()).relations
    nodes = (each for each in relations if each.kind in ("model", "seed", "snapshot"))
    ours = {each.name: [column.name for column in each.columns] for each in nodes}

    quiet = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DO_NOT_TRACK": "1", "DBT_PROFILES_DIR": str(root)}
    for command in (["seed"], ["build"], ["docs", "generate"]):
        subprocess.run([DBT, *command], cwd=root, env=os.environ | quiet, check=True, timeout=300)
    built = json.loads((root / "target" / "catalog.json").read_bytes())["nodes"]
    theirs = {
        key.rpartition(".")[2]: sorted(node["columns"], key=lambda name: node["columns"][name]["index"])
        for key, node in built.items()
    }
    assert len(theirs) == 10
    assert ours == theirs
