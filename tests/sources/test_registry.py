from msgspec.structs import replace

from headwater.base import paths
from headwater.sources.catalogs.snapshot import schema_text
from headwater.sources.registry import SOURCES
from headwater.sources.source import Source
from headwater.workspace.files.known_inputs import is_known_input
from headwater.workspace.workspace import Workspace
from tests.support.folders import ORDERS, SALES, write_files


class Notes(Source):
    """SQL after a title line."""

    endings = (".note",)

    def plan(self, document, dialect):
        plan, text = super().plan(document, dialect), document.content.text
        return replace(plan, input=replace(plan.input, spans=((text.index("\n"), len(text)),)))


def test_a_new_source_needs_only_its_place_in_the_list(tmp_path):
    write_files(tmp_path, {"orders.sql": ORDERS, "sales.note": f"Net sales\n{SALES}"})
    note = paths.normal(tmp_path / "sales.note")
    SOURCES.insert(0, Notes())
    try:
        with Workspace() as workspace:
            workspace.add_path(tmp_path)
            assert workspace.load().definitions_named(("sales",), note)
            after = workspace.run(workspace.what_if({note: f"Net sales\n{SALES.replace('sales', 'net')}"}))
            assert after.definitions_named(("net",), note)
        assert is_known_input(note)
    finally:
        del SOURCES[0]


def test_an_edit_gives_a_file_to_another_source(tmp_path):
    path = paths.normal(write_files(tmp_path, {"orders.sql": ORDERS}) / "orders.sql")
    with Workspace() as workspace:
        workspace.add_path(tmp_path)
        for text, is_snapshot in ((None, False), (schema_text({"orders": ["id"]}), True), (ORDERS, False)):
            workspace.inventory.set_buffer(path, text)
            assert workspace.load().file(path).is_fallback is is_snapshot


def test_a_seed_that_links_to_nothing_is_reported(tmp_path):
    write_files(tmp_path, {"dbt_project.yml": "name: shop", "seeds/kept.csv": "id"})
    (seed := tmp_path / "seeds/lost.csv").symlink_to("gone.csv")
    with Workspace() as workspace:
        workspace.add_path(tmp_path)
        (problem,) = workspace.load().file(paths.normal(seed)).problems
    assert problem.message == "this file was not read: it is a link to nothing"
