"""Compiles the sample with Dataform's own compiler, and compares each action's name and inputs with ours.

Name the program that `.ci/install-dataform` prints in `HEADWATER_TEST_DATAFORM`.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import headwater

SAMPLE = Path(__file__).parents[3] / "workspace_samples" / "dataform_shop"


@pytest.fixture
def program():
    if not (found := os.environ.get("HEADWATER_TEST_DATAFORM")):
        stop = pytest.fail if os.environ.get("HEADWATER_REQUIRE_TOOLS") == "1" else pytest.skip
        stop("Dataform is not installed: see docs/dataform.md")
    return Path(found)


def compiled_inputs(program, root):
    # With the compiler's own packages in the project, it downloads nothing.
    shutil.copytree(program.parents[1] / "@dataform" / "core", root / "node_modules" / "@dataform" / "core")
    (root / "package.json").write_text('{"dependencies": {"@dataform/core": "*"}}', encoding="utf-8")
    command, environment = [program, "compile", "--json", root], os.environ | {"DO_NOT_TRACK": "1"}
    graph = json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True, timeout=120).stdout)
    # The assertions of a `config` are settings to us, and no relations.
    actions = [each for kind in ("tables", "operations", "assertions") for each in graph[kind]]
    return {
        name_of(each["target"]): {name_of(target) for target in each["dependencyTargets"]}
        for each in actions
        if "parentAction" not in each
    }


def name_of(target):
    return "{database}.{schema}.{name}".format_map(target)


def our_inputs(root):
    analysis = headwater.analyse(root)
    inputs = {each.name: set() for each in analysis.relations() if each.file}
    for edge in analysis.edges():
        source, target = (".".join(name.removesuffix(" (rows)").split(".")[:3]) for name in (edge.source, edge.target))
        inputs[target] |= {source} - {target}
    return inputs


@pytest.mark.parametrize("settings", ["", "projectSuffix: eu\ndatasetSuffix: dev\nnamePrefix: my\n"])
def test_each_action_has_the_name_and_inputs_that_dataform_gives_it(program, tmp_path, settings):
    root = shutil.copytree(SAMPLE, tmp_path / "shop")
    with (root / "workflow_settings.yaml").open("a", encoding="utf-8") as file:
        file.write(settings)
    ours = our_inputs(root)
    assert len(ours) == 6
    assert ours == compiled_inputs(program, root)
