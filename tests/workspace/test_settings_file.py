import pytest

from headwater.base.errors import InputError
from headwater.workspace.settings.file import load_settings, parse_settings

SETTINGS = """\
# Réglages
dialect = "PostgreSQL"
exclude = ["legacy/**"]
[variables]
day = 2024-01-31
id = 99999999999999999999
[[override]]
files = "jobs/**"
dialect = "hive"
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_settings_as_people_save_them(tmp_path, encoding, line_end):
    path = tmp_path / "headwater.toml"
    path.write_text(SETTINGS, encoding=encoding, newline=line_end)
    settings = load_settings(str(path))
    assert (settings.dialect, settings.exclude) == ("postgres", ["legacy/**"])
    assert settings.variables == {"day": "2024-01-31", "id": "99999999999999999999"}
    assert settings.override[0].dialect == "hive"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('dialet = "tsql"', 'unknown key "dialet"; did you mean "dialect"?'),
        ('dialect = "snowflak"', 'unknown dialect "snowflak"; did you mean "snowflake"?'),
        ('[[override]]\nfile = "a"', 'unknown [[override]] key "file"; did you mean "files"?'),
        ('[[override]]\nfiles = "a"\ndialect = "hiv"', 'did you mean "hive"?'),
        ('[[override]]\ndialect = "hive"', '[[override]] number 1 needs the key "files"'),
        ('exclude = "legacy"', '"exclude" must be a list'),
        ('exclude = ["a\\\\"]', '"a\\" is not a valid glob'),
        ("[[rewrite]]\npattern = '(a'\nreplace = ''", "the [[rewrite]] pattern '(a' is not valid: missing )"),
        ("[[rewrite]]\npattern = 'a'\nreplace = '\\2'", "is not valid: invalid group reference 2"),
        ('[severity]\nunknown_column = "off"', 'did you mean "unknown-column"?'),
        ('[severity]\nsyntax = "warn"', 'did you mean "warning"?'),
        ("\ndialect = tsql", "line 2"),
    ],
)
def test_a_mistake_gets_one_clear_line(text, message):
    with pytest.raises(InputError) as raised:
        parse_settings(text)
    assert message in str(raised.value)
    assert str(raised.value).startswith("headwater.toml: ")
    assert "\n" not in str(raised.value)
