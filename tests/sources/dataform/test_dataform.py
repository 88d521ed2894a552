"""Dataform in the editor, and with bad input."""

import shutil
from pathlib import Path

import pytest

import headwater
from headwater.base import paths
from headwater.cli.lineage_text import workspace_text
from headwater.export.report import lineage
from headwater.ide.definition import definition
from headwater.ide.hover import hover
from headwater.ide.rename.plan import texts_after
from headwater.ide.rename.refusal import RefusedError
from headwater.service.editing import rename
from headwater.sources.dataform.host import DataformHost
from headwater.templating.render import RenderOptions
from headwater.workspace.workspace import Workspace
from tests.support.folders import write_files

SAMPLE = Path(__file__).parents[3] / "workspace_samples" / "dataform_shop"
ORDERS, BUYERS, REVENUE = "staging/orders.sqlx", "staging/customers.sqlx", "marts/revenue.sqlx"


class Shop:
    def __init__(self, root, workspace):
        self.root, self.workspace = root, workspace

    def at(self, file, word):
        path = self.root / "definitions" / file
        return paths.normal(path), path.read_bytes().decode().index(word) + 1

    def renamed(self, file, word, name):
        plan = self.workspace.run(rename(self.workspace, *self.at(file, word), name))
        texts = texts_after(self.workspace.index, plan)
        return {path.rpartition("/definitions/")[2]: text for path, text in texts.items()}

    def replaced(self, file, old, new):
        return (self.root / "definitions" / file).read_bytes().decode().replace(old, new)


@pytest.fixture
def shop(tmp_path):
    root = shutil.copytree(SAMPLE, tmp_path / "shop")
    with Workspace() as workspace:
        workspace.add_path(root)
        yield Shop(root, workspace)


@pytest.mark.parametrize("word", ['buyers")', 'ref("buyers', '{ref("buyers'])
def test_a_ref_leads_to_its_action(shop, word):
    index, cursor = shop.workspace.load(), shop.at(REVENUE, word)
    (found,) = definition(index, *cursor)
    assert (found.path, found.start + 1) == shop.at(BUYERS, "buyers")
    assert "shop.staging.buyers" in hover(index, *cursor, str).markdown


def test_a_column_is_renamed_in_settings_and_strings(shop):
    assert shop.renamed(ORDERS, "order_id,", "sale_id") == {ORDERS: shop.replaced(ORDERS, "order_id", "sale_id")}
    after = shop.renamed(REVENUE, "day, SUM", "sold_on")
    assert after[REVENUE] == shop.replaced(REVENUE, "day", "sold_on")
    assert "MAX_BY(sold_on, net) AS day" in after["marts/best_days.js"]


@pytest.mark.parametrize("on_change", ["IGNORE", "EXTEND"])
def test_a_column_is_renamed_where_a_later_run_reads_it(tmp_path, on_change):
    text = """config { type: "incremental", onSchemaChange: "MODE" }
        SELECT at_time AS seen FROM raw.log ${when(incremental(), `WHERE at_time > (SELECT MAX(seen) FROM ${self()})`)}
    """.replace("MODE", on_change)
    with Workspace() as workspace:
        workspace.add_path(write_files(tmp_path, {"definitions/log.sqlx": text}))
        project = Shop(tmp_path, workspace)
        assert project.renamed("log.sqlx", "seen", "met") == {"log.sqlx": project.replaced("log.sqlx", "seen", "met")}


def test_a_name_that_needs_quotes_is_not_put_into_javascript(shop):
    with pytest.raises(RefusedError):
        shop.renamed(ORDERS, "order_id,", "order id")


def test_a_table_is_renamed_in_its_config_and_its_refs(shop):
    files = (BUYERS, REVENUE, "marts/mailing_list.sqlx", "checks/no_lost_buyers.sqlx")
    assert shop.renamed(REVENUE, "buyers", "people") == {
        file: shop.replaced(file, "buyers", "people") for file in files
    }


def test_a_table_that_its_file_names_moves(shop):
    reader = "marts/best_days.js"
    assert shop.renamed(reader, "revenue", "income") == {
        reader: shop.replaced(reader, "revenue", "income"),
        REVENUE: None,
        "marts/income.sqlx": shop.replaced(REVENUE, "", ""),
    }


def test_a_table_that_an_operation_makes_as_self_is_not_renamed(shop):
    with pytest.raises(RefusedError):
        shop.renamed("checks/no_lost_buyers.sqlx", "mailing_list", "readers")


def test_an_edit_to_a_declaration_or_a_setting_changes_its_readers(shop):
    reader, _ = shop.at(BUYERS, "SELECT")
    assert "`sales`.`crm`.customers" in shop.workspace.load().file(reader).sql
    shop.workspace.inventory.set_buffer(shop.at("sources/crm.js", "crm")[0], 'declare({name: "customers"})')
    assert "`shop`.`mart`.customers" in shop.workspace.load().file(reader).sql
    shop.workspace.inventory.set_buffer(paths.normal(shop.root / "workflow_settings.yaml"), "defaultDataset: new")
    assert "FROM `new`.customers" in shop.workspace.load().file(reader).sql


def test_dependents_are_found_in_settings_tests_and_unknown_javascript(tmp_path):
    files = {
        "a.sqlx": 'config { type: "table",\nassertions: { nonNull: ["fee"] } }\nSELECT 1 AS fee',
        "b.sqlx": 'config { type: "view" }\n\n${helpers.latest(ref("a"))}',
        "d.sqlx": 'config { type: "view" }\nSELECT\n${helpers.rounded("fee")}\nFROM ${ref("a")}',
        "c.sqlx": 'config { type: "test", dataset: "a" }\nSELECT 1 AS fee',
    }
    found = headwater.analyse(write_files(tmp_path, files)).dependents("a.fee")
    assert {(each.consequence, each.file, each.line) for each in found} == {
        ("breaks", "a.sqlx", 2),
        ("unknown", "b.sqlx", 3),
        ("unknown", "c.sqlx", 1),
        ("unknown", "d.sqlx", 3),
    }


DOUBLING = "".join(f"const a{n + 1} = `${{a{n}}}${{a{n}}}`;" for n in range(60))


@pytest.mark.parametrize(
    "bad",
    [
        {"workflow_settings.yaml": "a: [b"},
        {"dataform.json": "[1"},
        {"dataform.json": '{"warehouse": [], "vars": 3}'},
        {"definitions/bad.js": "declare({name: `x${"},
        {"definitions/bad.js": "publish(" + "[" * 5000},
        {"definitions/bad.js": "publish('').query(); operate('x').queries([]); assert(,)"},
        {"definitions/bad.sqlx": 'config { type: "table", name: '},
        {"definitions/bad.sqlx": 'config { type: "table", name: "" } SELECT 1 AS x'},
        {"definitions/bad.sqlx": 'config { type: "view" } SELECT ${ref('},
        {"definitions/bad.sqlx": "js { const a = b, b = a } SELECT ${a}"},
        {"definitions/bad.sqlx": f"js {{ const a0 = 'x'; {DOUBLING} }} SELECT ${{a60}}"},
    ],
)
def test_bad_input_costs_only_itself(tmp_path, bad):
    good = {"workflow_settings.yaml": "", "definitions/good.sqlx": 'config { type: "table" } SELECT x FROM raw.t'}
    with Workspace() as workspace:
        workspace.add_path(write_files(tmp_path, good | bad))
        report = lineage(workspace.load())
    assert [column.name for each in report.relations if each.name == "good" for column in each.columns] == ["x"]
    assert [each for each in report.diagnostics if each.severity == "error"] == []


@pytest.mark.parametrize("file", [ORDERS, REVENUE, "marts/best_days.js"])
def test_a_file_that_is_being_typed_keeps_its_positions(file):
    whole = (SAMPLE / "definitions" / file).read_text(encoding="utf-8")
    host = DataformHost("a" if file.endswith(".sqlx") else None, {}, ())
    for text in (each for at in range(len(whole)) for each in (whole[:at], whole[:at] + whole[at + 1 :])):
        for snippet in host.snippets(text, RenderOptions("bigquery")):
            assert all(0 <= s.source_start <= s.source_end <= len(text) for s in snippet.rendered.source_map.segments)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("raw.js", 'declare({schema: "lake", name: "visits"})'),
        ("raw.js", '["hits", "visits"].forEach(name => declare({schema: "lake", name}))'),
        ("visits.sqlx", 'config { type: "declaration", schema: "lake" }'),
    ],
)
def test_a_ref_leads_to_its_declaration(tmp_path, file, text):
    reader = 'config { type: "view" } SELECT id FROM ${ref("visits")}'
    files = {"dataform.json": "{}", f"definitions/{file}": text, "definitions/a.sqlx": reader}
    with Workspace() as workspace:
        workspace.add_path(write_files(tmp_path, files))
        (found,) = definition(workspace.load(), *Shop(tmp_path, workspace).at("a.sqlx", "visits"))
    assert (paths.name_of(found.path), found.start) == (file, max(text.find("visits"), 0))


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("workflow_settings.yaml", "defaultDataset: mart\nvars: [a", "YAML"),
        ("workflow_settings.yaml", "- mart", "not a mapping"),
        ("dataform.json", '{"defaultSchema": "mart",}', "not valid JSON"),
    ],
)
def test_settings_that_are_not_valid_get_a_warning(tmp_path, file, text, cause):
    with Workspace() as workspace:
        workspace.add_path(write_files(tmp_path, {file: text, "definitions/a.sqlx": "SELECT 1 AS x"}))
        (found,) = lineage(workspace.load()).diagnostics
    assert (found.file, found.code, found.severity) == (file, "settings", "warning")
    assert cause in found.message


def test_text_lineage_shows_an_edge_of_both_runs_once(tmp_path):
    text = 'config { type: "incremental" } SELECT x FROM raw.t ${when(incremental(), `JOIN ${self()} USING (x)`)}'
    with Workspace() as workspace:
        workspace.add_path(write_files(tmp_path, {"a.sqlx": text}))
        lines = workspace_text(lineage(workspace.load()))
    assert sum("".join(part for part, _ in line).endswith("← raw.t.x") for line in lines) == 1
