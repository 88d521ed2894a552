"""Pins whole messages. The cases in `tests/cases/` assert only codes and places."""

import pytest

from headwater.diagnostics.collect import diagnostics
from tests.support.indexes import ROOT, index_of

SCHEMA = """
CREATE TABLE orders (id int, amount numeric, "placedOn" date);
CREATE TABLE shops (id int, town text);
"""


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT amout FROM orders", 'error: table "orders" has no column "amout" | Did you mean "amount"?'),
        ("SELECT x FROM orders o, shops", 'error: none of "o" or "shops" has a column "x" | '),
        (
            "SELECT o.town FROM orders o, shops s",
            'error: table "orders" has no column "town" | "s" has a column of that name.',
        ),
        (
            "SELECT placedOn FROM orders",
            'error: table "orders" has no column "placedOn" | Quotes make letter case count: did you mean "placedOn"?',
        ),
        (
            "SELECT amount * 2 AS twice FROM orders WHERE twice > 0",
            'error: table "orders" has no column "twice" | An alias of the select list cannot be used here.',
        ),
        (
            "SELECT id FROM orders o, shops s",
            'error: column "id" is ambiguous: it is in "o" and "s" | Qualify it, as in o.id.',
        ),
        (
            "SELECT orders.id FROM orders o",
            'error: "orders" names no table or alias that is visible here | Its alias hides that name: write "o".',
        ),
        (
            "SELECT id FROM shops UNION SELECT * FROM shops",
            "error: UNION has 1 column on its left and 2 on its right | ",
        ),
        ("INSERT INTO shops (id) SELECT * FROM shops", 'error: 2 values cannot fill 1 column of table "shops" | '),
        ("SELECT id FROM shops ORDER BY 2", "error: position 2 is not among the 1 column here | "),
        (
            "SELECT x FROM old.shops",
            'warning: table "shops" has no column "x" | '
            'This may be another table: "old.shops" was taken to mean "shops".',
        ),
        ("SELECT id FROM ordres", 'warning: no file defines "ordres" | Did you mean "orders"?'),
        ("CREATE VIEW v AS SELECT 1 FROM v", 'error: view "v" depends on itself | '),
    ],
)
def test_message(sql, expected):
    found = diagnostics(index_of({"schema.sql": SCHEMA, "q.sql": sql}), ROOT + "q.sql")
    assert [f"{each.severity}: {each.message} | {each.hint}" for each in found] == [expected]


def test_an_unknown_column_links_to_the_definition_that_lacks_it():
    (found,) = diagnostics(index_of({"schema.sql": SCHEMA, "q.sql": "SELECT x FROM shops"}), ROOT + "q.sql")
    (related,) = found.related
    assert (related.location.path, SCHEMA[related.location.start : related.location.end]) == (
        ROOT + "schema.sql",
        "shops",
    )
