from headwater.export.report import lineage
from headwater.workspace.workspace import Workspace
from tests.support.folders import write_files


def test_a_file_counts_only_if_it_starts_as_sql_does(tmp_path):
    files = {
        "members.TAB": "-- Generated\nprompt Creating members\nset define off\ncreate table members (fee number);",
        "dues.vw": "/* v2 */ CREATE OR REPLACE FORCE EDITIONABLE VIEW dues AS SELECT fee FROM members;",
        "words.tab": "create\ttable\tdrop\n1\t2\t3\n",
        "songs.pls": "[playlist]\nFile1=a.mp3\n",
        "gene.seq": "ACGT" * 2_000_000,
    }
    (write_files(tmp_path, files) / "installer.pkg").write_bytes(b"xar!\0\x1c\0\x01\0\0\0\x02" * 50)
    with Workspace() as workspace:
        workspace.add_path(tmp_path)
        report = lineage(workspace.load())
    assert {each.name.lower() for each in report.relations} == {"members", "dues"}
    assert (report.summary.files, list(report.diagnostics)) == (2, [])
