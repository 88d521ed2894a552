"""The comment for a pull request."""

import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from headwater.export.impact_json import comparison_json
from headwater.export.impact_markdown import comparison_markdown
from tests.support.comparisons import in_memory, on_disk

PROJECT = Path(__file__).resolve().parents[2]
TABLE = {"t.sql": "CREATE TABLE t (a int, b int, c text);"}


def comment(files, change):
    return comparison_markdown(*in_memory(files, change, "postgres")[1:])


def view(query):
    return {"v.sql": f"CREATE VIEW v AS {query}"}


def test_the_comment_in_the_manual(tmp_path):
    shop = PROJECT / "workspace_samples/shop"
    files = {path.relative_to(shop).as_posix(): path.read_text("utf-8") for path in shop.rglob("*.sql")}
    edited = files["staging/paid_orders.sql"].replace("order_id", "order_key").replace("- discount", "- 2 * discount")
    text = comparison_markdown(*on_disk(tmp_path, files, {"staging/paid_orders.sql": edited}, "postgres")[1:])
    assert f"```markdown\n{text}```" in (PROJECT / "docs/ci.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("SELECT a + b AS x FROM t", "SELECT a\n  - b AS x FROM t", "`v.x`: `a + b` → `a - b`"),
        ("SELECT a AS x FROM t", "SELECT b AS x FROM t", "`v.x`: `a` → `b`"),
        ("SELECT a AS x FROM t", "SELECT abs(a) AS x FROM t", "`v.x`: `a` → `abs(a)`"),
        (
            "WITH s AS (SELECT a + 1 AS y FROM t) SELECT sum(y) AS x FROM s",
            "WITH s AS (SELECT a + 2 AS y FROM t) SELECT sum(y) AS x FROM s",
            "`v.x`: `a + 1` → `a + 2`",
        ),
        (
            "SELECT a AS x FROM t UNION ALL SELECT b + 1 FROM t",
            "SELECT a AS x FROM t UNION ALL SELECT b + 2 FROM t",
            "`v.x`: `b + 1` → `b + 2`",
        ),
        (
            "SELECT (SELECT max(a) FROM t) AS x",
            "SELECT (SELECT min(a) FROM t) AS x",
            "`v.x`: `(SELECT max(a) FROM t)` → `(SELECT min(a) FROM t)`",
        ),
        ("SELECT a FROM t WHERE b > 1", "SELECT a FROM t WHERE b > 2", "the rows of `v`: `b > 1` → `b > 2`"),
        ("SELECT a FROM t", "SELECT a FROM t WHERE b > 2", "the rows of `v`: nothing → `b > 2`"),
        ("SELECT a FROM t WHERE b > 1", "SELECT a FROM t WHERE b > 1 LIMIT 5", "the rows of `v`"),
        (
            "SELECT hmac(c, 'the old key') AS x FROM t",
            "SELECT hmac(c, 'the new key') AS x FROM t",
            "`v.x`: in a value that is not shown, in `hmac(c, '…')`",
        ),
    ],
)
def test_before_and_after(old, new, shown):
    assert comment(TABLE | view(old), view(new)).endswith(f"**Changes**\n- Changed {shown}\n")


def test_a_type_before_and_after_also_in_json():
    _, after, comparison = in_memory(TABLE, {"t.sql": TABLE["t.sql"].replace("a int", "a bigint")}, "postgres")
    assert "- Changed `t.a`: `int` → `bigint`\n" in comparison_markdown(after, comparison)
    [change] = json.loads(comparison_json(after, comparison))["changes"]
    assert (change["before"], change["after"]) == ("int", "bigint")


def test_a_long_formula_shows_where_it_differs():
    query = "SELECT " + "a + " * 200 + "{} AS x FROM t"
    text = comment(TABLE | view(query.format("b")), view(query.format("7")))
    assert re.search(r"`v.x`: `…[a +]{40}b` → `…[a +]{40}7`\n", text)


def test_what_two_changes_share_is_told_once():
    files = TABLE | view("SELECT a + 1 AS x, b + 1 AS y FROM t")
    files |= {
        "w.sql": "CREATE VIEW w AS SELECT x + y AS z FROM v WHERE x > y",
        "g.sql": "SELECT x, y FROM ${other}",
    }
    text = comment(files, view("SELECT a + 2 AS x, b + 2 AS y FROM t"))
    assert "<summary>Values change: 1 · Rows change: 1 · Could not tell (placeholders): 1</summary>" in text
    assert (text.count("`w.z`"), text.count("`w`"), text.count("g.sql")) == (1, 1, 1)


def test_an_edit_that_was_not_compared_is_not_folded_away():
    text = comment(TABLE | view("SELECT a FROM t"), view("SELECT a, FROM FROM t"))
    assert "**Not compared**\n- `v` in `v.sql:1`" in text.partition("<details>")[0]


def test_names_stay_text():
    name = '"</details><img src=x> `[a](b)` @ann #1"'
    files = TABLE | view(f"SELECT a AS {name}, b AS x FROM t")
    files |= {"w.sql": f'CREATE VIEW w AS SELECT {name}, x AS {name[:-1]}2" FROM v'}
    text = comment(files, view(f"SELECT (SELECT {name} FROM (SELECT 1 AS {name}) s) AS x FROM t"))
    html = MarkdownIt().render(text)
    assert set(re.findall(r"<(\w+)", html)) == {"h3", "p", "strong", "ul", "li", "code", "details", "summary"}
    assert (html.count("</details>"), "@ann" in html) == (1, True)
    assert not re.search("[@#]", re.sub("<code>.*?</code>", "", html))


def test_a_huge_change_fits_and_counts_what_it_leaves_out():
    names = [f"{'é' * 60}_{number}" for number in range(300)]
    files = {f"{name}.sql": "SELECT a FROM t" for name in names} | {"p.sql": "SELECT a FROM ${other}"}
    columns = ", ".join(f"{name} text" for name in names)
    text = comment(TABLE | files, {"t.sql": f"CREATE TABLE t (b int, c text, {columns})"})
    left = [int(each) for each in re.findall(r"and (\d+) more that `--format json` lists", text)]
    assert len(text.encode()) < 65_536
    assert text.count("has no column") + left[0] == text.count("- Added") + left[1] == 300
    assert "Could not tell (placeholders): 1</summary>" in text
    assert text.endswith("</details>\n")
