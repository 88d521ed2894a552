from headwater.ide.symbols import document_symbols, workspace_symbols
from tests.support.indexes import ROOT, index_of

FILES = {
    "schema.sql": "CREATE TABLE raw.orders (id int, amount numeric);",
    "sales.sql": "CREATE VIEW sales AS WITH paid AS (SELECT amount AS net FROM raw.orders) SELECT net FROM paid;",
}


def outline(symbols):
    return [(symbol.name, symbol.kind, *outline(symbol.children)) for symbol in symbols]


def test_a_file_lists_its_relations_with_their_ctes_and_columns():
    symbols = document_symbols(index_of(FILES), ROOT + "sales.sql")
    assert outline(symbols) == [("sales", "view", ("paid", "cte", ("net", "column")), ("net", "column"))]


def test_a_search_finds_relations_by_their_letters_and_columns_by_name():
    index = index_of(FILES)
    assert outline(workspace_symbols(index, "rword")) == [("raw.orders", "table")]
    assert [(symbol.name, symbol.detail) for symbol in workspace_symbols(index, "orders.am")] == [
        ("amount", "raw.orders")
    ]
