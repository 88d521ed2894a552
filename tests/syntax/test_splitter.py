"""In each script, « and » mark the pieces."""

import re

import pytest

from headwater.syntax.splitting.splitter import split

SCRIPTS = {
    "quotes and comments": ("postgres", "-- a;\n«SELECT ';', \"b;\" /* c; /* d; */ e; */ FROM t»;; «SELECT E'\\';'»"),
    "a backslash is plain in standard strings": ("postgres", "«SELECT '\\'»; «SELECT 2»"),
    "dollar quotes": ("postgres", "«DO $a$ BEGIN x := $$;$$; END $a$»; «SELECT a$b$c»;"),
    "psql commands": ("postgres", "\\set x it's\n«SELECT 1» \\g\n\\echo ;\n«\\copy t from 'a;b'»\n«SELECT 2»"),
    "COPY data": ("postgres", "«COPY t FROM stdin»;\n1\tit's; /*\n\\.\n«SELECT 1»"),
    "COPY with no data": ("postgres", "«COPY t FROM stdin»;\n«SELECT 1»"),
    "a transaction is no block": ("snowflake", "«BEGIN»; «BEGIN TRANSACTION»; «SELECT 1»; «COMMIT»;"),
    "the actions of a rule": ("postgres", "«CREATE RULE r AS ON INSERT TO t DO (DELETE FROM a; DELETE FROM b)»; «END»"),
    "a missing semicolon": ("postgres", "«CREATE VIEW a AS SELECT 1»\n«CREATE VIEW b AS SELECT 2»"),
    "a statement that holds CREATE": ("postgres", "«EXPLAIN\nCREATE TABLE t AS SELECT 1»;"),
    "an unclosed bracket": ("postgres", "«SELECT f(a»;\n«SELECT 2»;"),
    "an unclosed quote": ("postgres", "«SELECT 'a»;\n«SELECT 2»;"),
    "an unclosed quote before others": ("postgres", "«SELECT 'a»;\n«SELECT '-', '+'»;\n«SELECT 3»;"),
    "an unclosed quote before an apostrophe": ("postgres", "«SELECT 'a»;\n-- it's\n«SELECT 2»;"),
    "an unclosed comment": ("postgres", "«SELECT /* a»;\n«SELECT 2»;"),
    "a long string": ("postgres", "«SELECT 'a;\nSELECT b;\n'»; «SELECT 2»"),
    "a long string before an unclosed one": ("postgres", "«SELECT 'a;\nb'»;\n«SELECT 'c»;\n«SELECT 3»"),
    "tern": ("postgres", "«CREATE TABLE t ()»;\n ---- create above / drop below ----\nDROP TABLE t;"),
    "front matter": ("clickhouse", "---\ntable: t\ncache:\n  ttl: 1m\n---\n«SELECT 1»;\n---\n«SELECT 2»"),
    "ruled comment": ("postgres", "---\n«SELECT 1»;\n---\n«SELECT 2»"),
    "goose": ("postgres", "-- +goose Up\n«CREATE TABLE t ()»;\n-- +goose Down\nDROP TABLE t;"),
    "down before up": ("postgres", "-- migrate:down\nDROP TABLE t;\n-- migrate:up\n«CREATE TABLE t ()»;"),
    "evolutions": ("postgres", "# --- !Ups\n«CREATE TABLE t ()»;\n# --- !Downs\nDROP TABLE t;"),
    "a terminator of Db2": ("postgres", "--#SET TERMINATOR @\n«BEGIN a; b; END»@\n«SELECT 1»@"),
    "a run of inserts": (
        "sqlite",
        "«INSERT INTO t VALUES (1);\nINSERT INTO t VALUES (2)»;\n«INSERT INTO u VALUES (3)»;",
    ),
    "dot commands": (
        "sqlite",
        ".mode csv\n«CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT CASE WHEN 1 THEN 2 END; END»;",
    ),
    "DELIMITER": (
        "mysql",
        "# it's\nDELIMITER $$\n«CREATE PROCEDURE p() BEGIN DO 1; END»$$\nDELIMITER ;\n«SELECT '\\';'»;",
    ),
    "versioned comments": ("mysql", "«/*!40101 SET NAMES utf8 */»;\n/* plain; */ «SELECT 1»"),
    "a text and its use": ("mysql", "«SET @s = 'SELECT 1'; PREPARE p FROM @s»; «EXECUTE p»;"),
    "GO": ("tsql", ":setvar a b\n«SELECT 1 /*\nGO\n*/ FROM [a;b]»\n go 2 -- twice\n«SELECT 2»\nGO"),
    "plain statements of a batch": ("tsql", "«DROP TABLE IF EXISTS t»; «BEGIN TRAN»; «SELECT 1»;"),
    "a batch with variables": ("tsql", "«SELECT 0»; «DECLARE @a int; SELECT @a»;\nGO\n«SELECT 2»"),
    "procedures with no GO": (
        "tsql",
        "«CREATE PROC a AS SELECT 1;\nCREATE TABLE t (a int)»\n«CREATE PROC b AS SELECT 2»",
    ),
    "semicolons in OPENROWSET": ("tsql", "«SELECT * FROM OPENROWSET('p', 'f';'u';'w', t)»;"),
    "SQL*Plus": ("oracle", "PROMPT it's -\n more\n@other\n«BEGIN a; END»;\n/\n«SELECT q'[';]'\n / 2 FROM t»\n/\nEXIT"),
    "ALTER TRIGGER is no block": ("oracle", "«ALTER TRIGGER g DISABLE»;\nREM x\n«SELECT 1 FROM t»;"),
    "nested blocks": (
        "bigquery",
        "«IF a THEN SELECT CASE WHEN b THEN IF(c, 1, 2) END; LOOP BREAK; END LOOP; END IF»; «SELECT '''a';'''»",
    ),
    "columns named like keywords": ("bigquery", "«BEGIN SELECT t.end, begin FROM t; END»; «SELECT 2»"),
    "declarations before a block": ("snowflake", "«DECLARE a int; BEGIN RETURN a; END»; // it's\n«SELECT 2»"),
    "paths outside quotes": ("snowflake", "PUT file:///tmp/*.csv @s;\n«COPY INTO t FROM s3://b/k»; «SELECT 2»"),
    "jars": ("hive", "ADD JAR hdfs:///lib/*.jar;\n«SELECT 1 /* a */»;"),
    "notebook cells": ("databricks", "«SELECT 1»\n-- COMMAND ----------\n«SELECT 2»"),
    "nothing": ("postgres", " -- only this"),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("dialect", "marked"), SCRIPTS.values(), ids=SCRIPTS)
def test_pieces(dialect, marked, line_end):
    marked = marked.replace("\n", line_end)
    sql = marked.replace("«", "").replace("»", "")
    assert [sql[start:end] for start, end in split(sql, dialect)] == re.findall("«(.*?)»", marked, re.DOTALL)
