"""Reads the tables of a PostgreSQL database from its catalog."""

from collections.abc import Collection

from headwater.base.errors import unknown
from headwater.dialects.table import get_dialect
from headwater.sources.catalogs.connection import connected
from headwater.sources.catalogs.snapshot import SnapshotColumn, SnapshotTable, catalog_name

DIALECT = "postgres"

_TIMEOUT_SECONDS = 120
_VIEW_KINDS = {"v": "VIEW", "m": "MATERIALIZED VIEW"}
_SCHEMAS = "SELECT nspname FROM pg_namespace"
_COLUMNS = """
    SELECT c.oid, n.nspname, c.relname, coalesce(of_table.description, ''),
           a.attname, format_type(a.atttypid, a.atttypmod), coalesce(of_column.description, '')
    FROM pg_class c
    JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    LEFT JOIN pg_description of_table
           ON (of_table.objoid, of_table.classoid, of_table.objsubid) = (c.oid, c.tableoid, 0)
    LEFT JOIN pg_description of_column
           ON (of_column.objoid, of_column.classoid, of_column.objsubid) = (c.oid, c.tableoid, a.attnum)
    WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname = ANY(%s)
    ORDER BY n.nspname, c.relname, a.attnum
"""
_QUERIES = "SELECT oid, relkind, pg_get_viewdef(oid, true) FROM pg_class WHERE relkind IN ('v', 'm') AND oid = ANY(%s)"


def pull(dsn: str, schemas: Collection[str] = (), *, with_views: bool = False) -> list[SnapshotTable]:
    """With no schemas, all but the system's. Without `with_views`, a view is given as a table."""
    rules = get_dialect(DIALECT)
    tables: dict[int, SnapshotTable] = {}
    with connected(dsn, _TIMEOUT_SECONDS) as connection:
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        # No function of a user's can stand in for the catalog's, and the names in views come out qualified.
        connection.execute("SET LOCAL search_path = pg_catalog, pg_temp")
        chosen = _chosen(schemas, [name for (name,) in connection.execute(_SCHEMAS)])
        for oid, schema, name, comment, column, kind, column_comment in connection.execute(_COLUMNS, [chosen]):
            if oid not in tables:
                tables[oid] = SnapshotTable(
                    f"{catalog_name(schema, rules)}.{catalog_name(name, rules)}", comment=comment
                )
            if column is not None:
                tables[oid].columns.append(SnapshotColumn(catalog_name(column, rules), kind, column_comment))
        for oid, kind, query in connection.execute(_QUERIES, [list(tables)]) if with_views else ():
            tables[oid].view_kind, tables[oid].query = _VIEW_KINDS[kind], query
    return list(tables.values())


def _chosen(wanted: Collection[str], existing: list[str]) -> list[str]:
    own = [name for name in existing if not name.startswith("pg_") and name != "information_schema"]
    if missing := [name for name in wanted if name not in existing]:
        raise unknown("schema", missing[0], own)
    return list(wanted) or own
