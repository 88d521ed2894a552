"""What the compiler shares between templates, and what it need not compile."""

import random

import pytest
from jinja2 import TemplateSyntaxError

from headwater.templating.jinja import compiler, pieces
from headwater.templating.render import RenderOptions, render

BITS = [
    *("{{", "}}", "{%", "%}", "{#", "#}", "-", "+", " ", "\n", "a", "'", "{", "}", "(", ")", "'}}'", "1"),
    *("{{ a }}", "{{- a -}}", "{% if a -%}", "{#- note -#}", "{% raw %}", "{% endraw %}", "{{ {'a': {1: 2}} }}"),
]


def outcome(cut, source):
    try:
        found = cut(source)
    except TemplateSyntaxError as error:
        return error.message, error.lineno
    return [
        (each.start, each.end, [token._replace(text=token.text.rstrip()) for token in each.tokens]) for each in found
    ]


def test_tags_lexed_alone_are_as_in_their_template():
    chance = random.Random(1)
    for _ in range(3000):
        source = "".join(chance.choices(BITS, k=chance.randrange(8)))
        assert outcome(pieces.pieces_of, source) == outcome(pieces._lexed, source), source


def test_tags_that_differ_in_their_strings_are_compiled_once(monkeypatch):
    render("select {{ 'a' | upper }}", RenderOptions())
    monkeypatch.delattr(compiler, "_generate")
    assert render("select {# why #}{{ 'b' | upper }}, {{ 'c' 'd' | upper }}", RenderOptions()).sql == "select B, CD"


def test_templates_that_differ_in_their_text_are_compiled_once(monkeypatch):
    render("select a {% if wide %}, b{% endif %} from t", RenderOptions())
    monkeypatch.delattr(compiler, "_generate")
    text = "select first {% if wide %}, second{% endif %} from other"
    rendered = render(text, RenderOptions())
    start = rendered.sql.index("second")
    assert text[slice(*rendered.source_map.to_source(start, start + 6))] == "second"


@pytest.mark.parametrize(
    ("tag", "sql"),
    [("{{ {'1': 'a', '0': 'b'}['0'] }}", "b"), (r"{{ 'a\'b' ~ 1 }}", "a'b1"), ("{{ 'a' if '' else 'b' }}", "b")],
)
def test_strings_keep_their_values(tag, sql):
    assert render("{# a template #}" + tag, RenderOptions()).sql == sql
