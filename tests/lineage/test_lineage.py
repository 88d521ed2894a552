from headwater.export.report import lineage
from headwater.model.lineage import Detail
from tests.support.indexes import index_of

FILES = {
    "all.sql": """
        CREATE TABLE orders (amount numeric, state text, day date);
        CREATE TABLE closures (day date);
        CREATE VIEW paid AS
        WITH kept AS (SELECT round(amount) AS net, day FROM orders WHERE state = 'paid') SELECT * FROM kept;
        CREATE VIEW total AS SELECT sum(net) AS income, (SELECT count(*) FROM closures) AS closed FROM paid;
    """
}


def edges(detail, files=FILES, dialect="postgres"):
    found = []
    for relation in lineage(index_of(files, dialect), detail).relations:
        for name, sources in [*((column.name, column.sources) for column in relation.columns), ("rows", relation.rows)]:
            for source in sources:
                notes = [source.subtype, *source.functions, *filter(None, [source.via])]
                found.append(f"{relation.name}.{name} <- {source.relation}.{source.column} {' '.join(notes)}")
    return found


def test_relations_are_one_hop_apart():
    assert edges(Detail.RELATIONS) == [
        "paid.net <- orders.amount transformation",
        "paid.day <- orders.day identity",
        "paid.rows <- orders.state filter",
        "total.income <- paid.net aggregation",
    ]


def test_steps_show_ctes_and_functions():
    assert edges(Detail.STEPS) == [
        "paid/kept.net <- orders.amount transformation ROUND",
        "paid/kept.day <- orders.day identity",
        "paid/kept.rows <- orders.state filter",
        "paid.net <- paid/kept.net identity",
        "paid.day <- paid/kept.day identity",
        "total.income <- paid.net aggregation SUM",
    ]


def test_flat_goes_from_base_tables_to_final_columns():
    assert edges(Detail.FLAT) == ["total.income <- orders.amount aggregation", "total.rows <- orders.state filter"]


def test_tables_only_counts_a_table_that_gives_no_column():
    relations = lineage(index_of(FILES), Detail.TABLES).relations
    inputs = {each.name: [(i.relation, i.statement) for i in each.inputs] for each in relations if each.inputs}
    assert inputs == {"paid": [("orders", "select")], "total": [("closures", "select"), ("paid", "select")]}
    assert not any(each.columns for each in relations)


def test_an_assumed_hop_is_labelled_at_every_level():
    files = {
        "all.sql": """
            INSERT INTO dbo.scores (score) EXEC sp_execute_external_script @language = N'R', @script = N'x',
            @input_data_1 = N'SELECT km FROM dbo.cars' WITH RESULT SETS ((wear float))
            GO
            CREATE VIEW dbo.worn AS SELECT score FROM dbo.scores
        """
    }
    label = "identity external_script_passthrough"
    assert edges(Detail.FLAT, files, "tsql") == [f"dbo.worn.score <- dbo.cars.km {label}"]
    for detail in (Detail.RELATIONS, Detail.STEPS):
        assert f"dbo.scores.score <- dbo.cars.km {label}" in edges(detail, files, "tsql")


def test_flat_lineage_does_not_enumerate_paths():
    views = [f"CREATE VIEW d{n} AS SELECT a.x + b.x AS x FROM d{n + 1} a, d{n + 1} b;" for n in range(60)]
    files = {"all.sql": "\n".join([*views, "CREATE TABLE d60 (x int);"])}
    assert edges(Detail.FLAT, files) == ["d0.x <- d60.x transformation"]
