"""Builds the sample and some cases with dbt-duckdb, and compares the columns that DuckDB then has with ours.

dbt 1.12 needs other versions of some libraries, so it lives in an environment of its own:
put its `dbt` on the path, or name it in `HEADWATER_TEST_DBT`.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

import headwater
from headwater.export.report import lineage
from headwater.workspace.workspace import Workspace
from tests.support.folders import write_files

SAMPLE = Path(__file__).parents[3] / "workspace_samples" / "dbt_shop"
DBT = os.environ.get("HEADWATER_TEST_DBT") or shutil.which("dbt")
CASES = yaml.safe_load((Path(__file__).parents[2] / "cases" / "dbt.yaml").read_bytes())
PROFILES = "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}"

pytestmark = pytest.mark.skipif(not DBT, reason="dbt-duckdb is not installed: see docs/dbt.md")


def our_columns(root):
    with Workspace() as workspace:
        workspace.add_path(root)
        relations = lineage(workspace.load()).relations
    return {
        (each.name, each.file): [column.name for column in each.columns]
        for each in relations
        if each.kind in ("model", "seed", "snapshot")
    }


def built_columns(root, *commands):
    quiet = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DO_NOT_TRACK": "1", "DBT_PROFILES_DIR": str(root)}
    for command in (*commands, ["build"], ["docs", "generate"]):
        subprocess.run([DBT, *command], cwd=root, env=os.environ | quiet, check=True, timeout=300)
    nodes = json.loads((root / "target" / "manifest.json").read_bytes())["nodes"]
    return {
        (nodes[key]["name"], nodes[key]["original_file_path"]): sorted(
            node["columns"], key=lambda name: node["columns"][name]["index"]
        )
        for key, node in json.loads((root / "target" / "catalog.json").read_bytes())["nodes"].items()
    }


def test_each_model_has_the_columns_that_dbt_builds(tmp_path):
    root = shutil.copytree(SAMPLE, tmp_path / "shop", ignore=shutil.ignore_patterns("target", "*.duckdb"))
    ours = our_columns(root)
    assert len(ours) == 10
    assert ours == built_columns(root, ["seed"])


@pytest.mark.parametrize("case", [c for c in CASES if c.get("checked") == "test_real_dbt"], ids=lambda case: case["id"])
def test_each_node_of_a_case_has_the_columns_that_dbt_builds(case, tmp_path):
    write_files(tmp_path, case["files"] | {"profiles.yml": PROFILES})
    ours, theirs = our_columns(tmp_path), built_columns(tmp_path)
    assert {name for name, _ in theirs} >= case["columns"].keys()
    assert {node: ours.get(node) for node in theirs} == theirs


KEYED = {
    "dbt_project.yml": """
name: shop
profile: shop
on-run-start: create table if not exists log (model text, note text)
on-run-end: select max(batch) from {{ ref('sales') }}
models:
  +post-hook: insert into log (model) values ('{{ this }}')
  shop: {sales: {+unique_key: id, +post-hook: "update {{ this }} set region = 2"}}
data_tests: {shop: {unique_sales_note: {+enabled: false}}}
""",
    "profiles.yml": PROFILES,
    "macros/flag.sql": "{% macro flag() %} update {{ this }} set flag = kind {% endmacro %}",
    "snapshots/old.yml": """snapshots:
      - {name: old, relation: "ref('sales')", config: {strategy: check, unique_key: code, check_cols: [state]}}""",
    "models/report.sql": "select flag from {{ ref('sales') }}",
    "models/schema.yml": """
models:
  - name: sales
    data_tests: [not_null: {arguments: {column_name: code}, config: {where: total > 0}}]
    columns: [{name: note, description: Its test is disabled., data_tests: [unique]}]
unit_tests:
  - {name: t, model: report, given: [{input: "ref('sales')", rows: [{flag: 1, size: 1}]}], expect: {rows: [flag: 1]}}
""",
}
KEYED_COLUMNS = ("id", "code", "state", "total", "note", "region", "kind", "stale", "size", "batch")
HOOKS = """pre_hook="{% if is_incremental() %} delete from {{ this }} where stale = 0 {% endif %}",
    post_hook=["alter table {{ this }} add column if not exists flag int", "{{ flag() }}"]"""


def keyed_project(root, without=""):
    columns = ", ".join(f"1 as {name}" for name in KEYED_COLUMNS if name != without)
    model = (
        f"{{{{ config(materialized='incremental', on_schema_change='append_new_columns', {HOOKS}) }}}} select {columns}"
    )
    return write_files(root, KEYED | {"models/sales.sql": model})


def builds_twice(root):
    command = [DBT, "build", "--no-send-anonymous-usage-stats", "--profiles-dir", str(root)]
    return all(subprocess.run(command, cwd=root, capture_output=True, timeout=300).returncode == 0 for _ in range(2))


@pytest.mark.parametrize("column", KEYED_COLUMNS)
def test_a_column_breaks_exactly_when_dbt_fails_without_it(tmp_path, column):
    found = headwater.analyse(keyed_project(tmp_path / "whole")).dependents(f"sales.{column}")
    assert any(each.consequence == "breaks" for each in found) != builds_twice(keyed_project(tmp_path / "cut", column))
