"""Plain SQL files."""

from headwater.sources.source import Source

SQL_ENDINGS = (".sql", ".hql", ".ddl", ".psql", ".pgsql", ".tsql", ".prc", ".pks", ".pkb")


class PlainSql(Source):
    endings = SQL_ENDINGS
