from headwater.export.report import lineage
from headwater.workspace.workspace import Workspace
from tests.support.folders import write_files

SCHEMA = '[\r\n\t{"name": "id", "type": "INTEGER", "description": "The key."}\r\n]'


def test_an_edit_of_a_schema_file_reaches_the_readers_of_its_table(tmp_path):
    write_files(tmp_path, {"club/members/schema.json": SCHEMA, "v.sql": "SELECT id FROM club.members"})
    path = (tmp_path / "club/members/schema.json").as_posix()
    with Workspace(dialect="bigquery") as workspace:
        workspace.add_path(tmp_path)
        file = workspace.load().file(path)
        assert [file.text[start:end] for start, end in file.sql_spans] == ["id", "The key."]
        assert not lineage(workspace.load()).diagnostics
        workspace.inventory.set_buffer(path, SCHEMA.replace('"id"', '"code"'))
        assert [(each.file, each.code) for each in lineage(workspace.load()).diagnostics] == [
            ("v.sql", "unknown-column")
        ]
