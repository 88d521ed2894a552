"""LookML in an editor and in `dependents`. Its lineage is in `cases/lookml.yaml`."""

import pytest

import headwater
from headwater.ide.definition import definition
from headwater.ide.hover import hover
from headwater.ide.rename.plan import texts_after
from headwater.ide.rename.refusal import RefusedError
from headwater.service.editing import rename
from tests.support.drafts import drafted
from tests.support.folders import write_files

TABLE = "CREATE TABLE shop.orders (id int, amount numeric, status text, made date);\n"
VIEW = """\
view: orders {
  sql_table_name: shop.orders ;;
  dimension: amount { sql: ${TABLE}.amount ;; }
  dimension: status {}
  dimension_group: day { type: time  sql: ${TABLE}.made ;; }
  measure: total { type: sum  sql: ${amount} ;; }
}
"""
OTHER = """\
view: +orders { measure: most { type: max  sql: ${amount} ;; } }
view: copy { extends: [orders] }
"""
FILES = f"--- t.sql\n{TABLE}--- orders.view.lkml\n{VIEW}--- other.lkml\n{OTHER}"


def with_cursor(before):
    assert before in FILES
    return drafted(FILES.replace(before, f"{before}$0", 1))


@pytest.mark.parametrize(
    ("before", "path", "line", "word"),
    [
        ("${TABLE}.am", "t.sql", 0, "amount"),
        ("sum  sql: ${am", "orders.view.lkml", 2, "amount"),
        ("max  sql: ${am", "orders.view.lkml", 2, "amount"),
        ("sql_table_name: shop.or", "t.sql", 0, "orders"),
    ],
)
def test_definition(before, path, line, word):
    with with_cursor(before) as (workspace, own, offset):
        [place] = definition(workspace.index, own, offset)
        text = workspace.index.file(place.path).text
        assert (place.path, text.count("\n", 0, place.start)) == (path, line)
        assert text[place.start : place.end].endswith(word)


@pytest.mark.parametrize("before", ["${TABLE}.am", "sum  sql: ${am", "max  sql: ${am"])
def test_hover_leads_to_the_column(before):
    with with_cursor(before) as (workspace, path, offset):
        shown = hover(workspace.index, path, offset, lambda _: "")
        assert "shop.orders" in shown.markdown
        assert "__lookml__" not in shown.markdown


@pytest.mark.parametrize(("before", "old"), [("${TABLE}.am", "amount"), ("${TABLE}.ma", "made")])
def test_rename_of_a_column_leaves_the_fields(before, old):
    with with_cursor(before) as (workspace, path, offset):
        plan = workspace.run(rename(workspace, path, offset, "net"))
        assert texts_after(workspace.index, plan) == {
            "t.sql": TABLE.replace(old, "net"),
            "orders.view.lkml": VIEW.replace(f"}}.{old}", "}.net"),
        }


@pytest.mark.parametrize("before", ["sum  sql: ${am", "dimension: am", "numeric, sta", "view: ord"])
def test_rename_of_a_field_or_a_view_is_refused(before):
    with with_cursor(before) as (workspace, path, offset), pytest.raises(RefusedError, match="dashboards"):
        workspace.run(rename(workspace, path, offset, "net"))


def test_rename_cannot_end_the_sql_early():
    with with_cursor("${TABLE}.am") as (workspace, path, offset), pytest.raises(RefusedError):
        workspace.run(rename(workspace, path, offset, '"a;;b"'))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_dependents_of_a_column_named_like_a_field(tmp_path, newline):
    write_files(tmp_path, {"t.sql": TABLE, "other.lkml": OTHER})
    (tmp_path / "orders.view.lkml").write_text(VIEW, encoding="utf-8-sig", newline=newline)
    found = headwater.analyse(tmp_path, dialect="postgres").dependents("orders.amount")
    assert [(each.file, each.line) for each in found if each.consequence == "breaks"] == [("orders.view.lkml", 3)]
    values = {(each.file, each.line) for each in found if each.consequence == "values"}
    assert values >= {("orders.view.lkml", 6), ("other.lkml", 1)}


def test_an_edit_to_a_view_reaches_those_that_extend_it():
    with with_cursor("view: ord") as (workspace, path, _):
        assert "_orders.status" in workspace.index.file("other.lkml").sql
        workspace.add_texts({path: VIEW.replace("status", "id")})
        workspace.load()
        assert "_orders.id" in workspace.index.file("other.lkml").sql


def test_dependents_of_a_field_include_those_of_its_own_view(tmp_path):
    write_files(tmp_path, {"t.sql": TABLE, "orders.view.lkml": VIEW})
    found = headwater.analyse(tmp_path, dialect="postgres").dependents("lookml.orders.amount")
    assert [(each.consequence, each.line) for each in found] == [("breaks", 6), ("values", 6)]


def test_an_imported_view_may_read_the_table_of_its_name(tmp_path):
    refinement = 'include: "//hub/orders.view"\nview: +orders { measure: most { type: max  sql: ${amount} ;; } }'
    write_files(tmp_path, {"t.sql": TABLE, "a.lkml": refinement})
    found = headwater.analyse(tmp_path, dialect="postgres").dependents("orders.amount")
    assert {(each.consequence, each.file) for each in found} == {("unknown", "a.lkml")}
