"""What a comparison says of tagged data that goes somewhere new."""

import json

import pytest

from headwater.cli.comparison_text import comparison_text
from headwater.export.impact_json import comparison_json
from headwater.export.impact_markdown import comparison_markdown
from headwater.impact.diff.edit_notes import edit_notes
from headwater.impact.diff.wording import arrival
from headwater.lineage.tags import Tags
from headwater.mcp.answers import forecast
from headwater.service.what_if import Forecast
from tests.support.comparisons import in_memory, on_disk

PLAIN = "CREATE TABLE users (id int, email text, phone text)"
TAGGED = "CREATE TABLE users (id int, email text WITH TAG (pii = 'true'), phone text)"
HASHED = "CREATE VIEW people AS SELECT id, md5(email) AS email FROM users"
READABLE = "CREATE VIEW people AS SELECT id, email FROM users"
FILES = {"users.sql": TAGGED, "people.sql": HASHED, "marts/mart.sql": "CREATE VIEW mart AS SELECT * FROM people"}
UNHASHED = [f"{name}.email: pii from users.email, now readable (was hashed)" for name in ("people", "mart")]
SETTINGS = '[tags]\npii = ["*.email"]\n'
FORBID = '[[forbid]]\ntag = "pii"\nfiles = "marts/**"\n'


def said(comparison):
    return [f"{flow.path[-1]}: {arrival(flow)}" for flow in comparison.tag_flows]


@pytest.mark.parametrize(
    ("files", "change", "expected"),
    [
        ({}, {"people.sql": READABLE}, UNHASHED),
        ({"users.sql": PLAIN}, {"users.sql": TAGGED, "people.sql": READABLE}, UNHASHED),
        (
            {},
            {"new.sql": "CREATE VIEW n AS SELECT count(email) AS c FROM mart"},
            ["n.c: pii from users.email, aggregated"],
        ),
        (
            {"copy.sql": "CREATE VIEW c AS SELECT * FROM users"},
            {"users.sql": TAGGED + "; ALTER TABLE users ADD ssn text WITH TAG (id = 'us')"},
            ["c.ssn: id=us from users.ssn, readable"],
        ),
        ({"users.sql": PLAIN}, {"users.sql": TAGGED}, []),
        ({"people.sql": READABLE}, {"people.sql": HASHED}, []),
        ({}, {"people.sql": HASHED.replace("AS email", "AS code")}, []),
        ({}, {"people.sql": HASHED + " WHERE email > ''"}, []),
    ],
    ids=["unhashed", "both", "new reader", "new column", "only declared", "hashed", "renamed", "filter"],
)
def test_flows(files, change, expected):
    assert said(in_memory(FILES | files, change, "snowflake")[2]) == expected


def test_a_tag_that_the_settings_newly_declare_is_no_flow(tmp_path):
    change = {"headwater.toml": SETTINGS + FORBID, "people.sql": READABLE + " WHERE id > 0"}
    _, _, comparison = on_disk(tmp_path, FILES | {"users.sql": PLAIN, "people.sql": READABLE}, change, "snowflake")
    assert (said(comparison), comparison.breaks_something) == ([], False)


@pytest.mark.parametrize("forbid", ["", FORBID])
def test_every_form_tells_and_only_a_forbidden_flow_fails(tmp_path, forbid):
    files = FILES | {"users.sql": PLAIN, "headwater.toml": SETTINGS + forbid}
    before, after, comparison = on_disk(tmp_path, files, {"people.sql": READABLE}, "snowflake")
    assert comparison.breaks_something == bool(forbid)
    lines = ["".join(text for text, _ in line) for line in comparison_text(after, comparison, str(tmp_path))]
    assert any(UNHASHED[1] in line for line in lines)
    assert f"carries pii to 2 columns (2 readable{', 1 forbidden' if forbid else ''})" in lines[-1]
    markdown = "`mart.email` in `marts/mart.sql:1`: `pii` from `users.email`, now readable (was hashed)"
    assert markdown in comparison_markdown(after, comparison)
    flows = {each["name"]: each for each in json.loads(comparison_json(after, comparison))["tag_flows"]}
    assert (flows["mart.email"]["old_form"], flows["mart.email"]["forbidden"]) == ("hashed", bool(forbid))
    assert flows["mart.email"]["path"] == ["users.email", "people.email", "mart.email"]
    told = forecast(Forecast(after, comparison, [], 0, []), str(tmp_path), [])
    assert any(line.startswith("mart.email gains pii from users.email, now readable") for line in told.lines)
    (note,) = (each for each in edit_notes(before, after, comparison) if "carries pii" in each.message)
    assert (READABLE[note.location.start : note.location.end], len(note.related)) == ("email", 2)


def test_without_tags_nothing_is_followed(monkeypatch):
    monkeypatch.delattr(Tags, "hops")
    assert said(in_memory(FILES | {"users.sql": PLAIN}, {"people.sql": READABLE}, "snowflake")[2]) == []
