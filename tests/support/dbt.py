"""A small dbt project, and questions about it."""

import headwater
from headwater.ide.references import references
from headwater.ide.rename.plan import texts_after
from headwater.service.editing import rename
from headwater.workspace.workspace import Workspace
from tests.support.folders import write_files

QUERY = "select 1 as id, 2 as shop, 3 as total, 4 as note"
PROJECT = {"dbt_project.yml": "name: p\n", "models/sales.sql": QUERY, "models/shops.sql": "select 1 as code"}
COLUMNS = ("id", "shop", "total", "note")


def analysed(folder, files):
    return headwater.analyse(write_files(folder, PROJECT | files), dialect="bigquery")


def breaking(analysis, model="sales", columns=COLUMNS):
    assert [each for each in analysis.diagnostics if each.severity != "information"] == []
    return [
        name for name in columns if any(each.consequence == "breaks" for each in analysis.dependents(f"{model}.{name}"))
    ]


def configured(config):
    return {"models/sales.sql": f"{{{{ config({config}) }}}}\n{QUERY}"}


def described(body):
    return {"models/schema.yml": f"models:\n  - name: sales\n    {body}\n"}


def renamed(folder, files, word, new="fresh", dialect="bigquery"):
    write_files(folder, PROJECT | files)
    with Workspace(dialect=dialect) as workspace:
        workspace.add_path(folder)
        file = workspace.load().file((folder / "models/sales.sql").as_posix())
        plan = workspace.run(rename(workspace, file.path, file.text.rindex(word), new))
        texts = texts_after(workspace.index, plan)
    return {path.removeprefix(f"{folder.as_posix()}/"): text for path, text in texts.items()}, plan.warning


def referring(folder, files, word):
    """The files, with the text there, that Find References gives for a column of `sales`."""
    write_files(folder, PROJECT | files)
    with Workspace(dialect="bigquery") as workspace:
        workspace.add_path(folder)
        index = workspace.load()
        file = index.file((folder / "models/sales.sql").as_posix())
        places = [(index.file(each.path), each) for each in references(index, file.path, file.text.rindex(word))]
    return sorted((file.relative_path, file.text[each.start : each.end]) for file, each in places)
