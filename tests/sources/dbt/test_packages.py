"""Lineage passes through installed packages, whose files are not the user's."""

import pytest

from headwater.ide.rename.refusal import RefusedError
from headwater.workspace.workspace import Workspace
from tests.support.dbt import PROJECT, analysed, breaking, renamed
from tests.support.folders import write_files

MODELS = "dbt_packages/kit/models"
KIT = {
    "dbt_packages/kit/dbt_project.yml": "name: kit\n",
    f"{MODELS}/base.sql": "select 1 as size",
    f"{MODELS}/top.sql": "select size from {{ ref('base') }}",
    f"{MODELS}/spare.sql": "select 2 as size",
}


def test_only_the_models_that_the_project_reaches_are_loaded(tmp_path):
    write_files(tmp_path, PROJECT | KIT | {"models/shops.sql": "select size from {{ ref('top') }}"})
    with Workspace() as workspace:
        workspace.add_path(tmp_path)

        def loaded(index):
            return sorted(path.rpartition("/")[2] for path in index.paths if MODELS in path)

        assert loaded(workspace.load()) == ["base.sql", "top.sql"]
        edit = {(tmp_path / "models/shops.sql").as_posix(): "select size from {{ ref('spa' ~ 're') }}"}
        assert loaded(workspace.run(workspace.what_if(edit))) == ["spare.sql"]


@pytest.mark.parametrize(
    ("relation", "settings", "columns"),
    [
        ("ref('sales')", "", ["total"]),
        ("var('input')", "vars: {kit: {input: \"{{ ref('sales') }}\"}}", ["total"]),
        ("ref('sales')", "models: {kit: {+enabled: false}}", []),
    ],
)
def test_a_package_that_reads_the_project_breaks_with_it(tmp_path, relation, settings, columns):
    files = KIT | {f"{MODELS}/spare.sql": f"select total from {{{{ {relation} }}}}"}
    assert breaking(analysed(tmp_path, files | {"dbt_project.yml": f"name: p\n{settings}"})) == columns


def test_a_name_in_a_package_is_not_renamed(tmp_path):
    with pytest.raises(RefusedError, match="is in an installed package"):
        renamed(tmp_path, KIT | {"models/sales.sql": "select size from {{ ref('top') }}"}, "size")
