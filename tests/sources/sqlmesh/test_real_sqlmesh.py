"""Has SQLMesh load the sample, and compares each model's name, inputs and columns with ours.

SQLMesh lives in an environment of its own: put its `sqlmesh` on the path, or name it in `HEADWATER_TEST_SQLMESH`.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from headwater.export.report import lineage
from headwater.workspace.workspace import Workspace

SAMPLE = Path(__file__).parents[3] / "workspace_samples" / "sqlmesh_shop"
SQLMESH = os.environ.get("HEADWATER_TEST_SQLMESH") or shutil.which("sqlmesh")
DESCRIBE = """
import json, sqlmesh
models = sqlmesh.Context(paths=".").models
print(json.dumps({
    each.name: [sorted(models[name].name for name in each.depends_on), list(each.columns_to_types)]
    for each in models.values() if not each.kind.is_external
}))
"""


def their_models(root):
    if not SQLMESH:
        stop = pytest.fail if os.environ.get("HEADWATER_REQUIRE_TOOLS") == "1" else pytest.skip
        stop("SQLMesh is not installed: see docs/sqlmesh.md")
    quiet = {
        "SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true",
        "SQLMESH_HOME": str(root / "home"),
        "MAX_FORK_WORKERS": "1",
    }
    command = [Path(SQLMESH).resolve().with_name("python"), "-c", DESCRIBE]
    output = subprocess.check_output(command, cwd=root, env=os.environ | quiet, timeout=300)
    return json.loads(output.splitlines()[-1])


def test_each_model_has_the_name_inputs_and_columns_that_sqlmesh_gives_it(tmp_path):
    with Workspace() as workspace:
        workspace.add_path(SAMPLE)
        report = lineage(workspace.load())
    ours = {
        each.name: [
            sorted({read.relation for read in each.reads} - {each.name}),
            [column.name for column in each.columns],
        ]
        for each in report.relations
        if each.file.startswith("models/")
    }
    assert (len(ours), list(report.diagnostics)) == (7, [])
    assert ours == their_models(shutil.copytree(SAMPLE, tmp_path / "shop"))
