import pytest

from headwater.model.edits import edited
from headwater.workspace.settings.editing import variable_edit

OVERRIDE = '[[override]]\nfiles = "a"\nvariables = {x = 1}\n'
IN_STRING = "openlineage_namespace = '''\n[variables]\n'''\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", '[variables]\nt = "s.v"\n'),
        ("# Ours.", '# Ours.\n\n[variables]\nt = "s.v"\n'),
        ('dialect = "hive"\r\n', 'dialect = "hive"\r\n\r\n[variables]\r\nt = "s.v"\r\n'),
        ("[ variables ] # Ours.\r\n# Why.\r\na = 1", '[ variables ] # Ours.\r\nt = "s.v"\r\n# Why.\r\na = 1'),
        ('\ufeff["variables"]', '\ufeff["variables"]\nt = "s.v"'),
        ("variables = {}", 'variables = {t = "s.v"}'),
        ("variables = { a = 1 } # Ours.", 'variables = { t = "s.v", a = 1 } # Ours.'),
        ("  variables.a = 1\n", '  variables.t = "s.v"\n  variables.a = 1\n'),
        ("[variables.params]\na = 1\n", '[variables.params]\na = 1\n\n[variables]\nt = "s.v"\n'),
        (OVERRIDE, f'{OVERRIDE}\n[variables]\nt = "s.v"\n'),
        (IN_STRING, f'{IN_STRING}\n[variables]\nt = "s.v"\n'),
        ('[variables]\na = "${t}"\nt = "${t}"\n', '[variables]\na = "${t}"\nt = "s.v"\n'),
        ('[variables]\nt = "other"', None),
        ("[variables", None),
    ],
)
def test_a_variable_is_set_and_the_rest_stays(text, expected):
    edit = variable_edit("headwater.toml", text, "t", "s.v")
    assert (edit and edited(text, [edit])) == expected


def test_a_dotted_name_is_one_key():
    text = '[variables]\nparams = "taken"\n'
    edit = variable_edit("headwater.toml", text, "params.é", '"a\\b"')
    assert edited(text, [edit]) == '[variables]\n"params.é" = "\\"a\\\\b\\""\nparams = "taken"\n'
