"""Markers stand wherever a password, a key or a row of data may. None may be in anything that Headwater writes."""

import csv
import json
import re
import sqlite3
import subprocess

import pytest
from typer.testing import CliRunner

import headwater
from headwater.cli.app import app
from tests.export.test_html import blocks_of
from tests.support.folders import write_files

MARKER = re.compile(r"marker\w*|98765", re.IGNORECASE)
TABLES = "CREATE TABLE users (id int, email varchar(99));\nCREATE TABLE copies (id int, email varchar(99));\n"
STATEMENTS = {
    "postgres": [
        "CREATE USER etl WITH PASSWORD 'MARKER_1'; CREATE VIEW beside AS SELECT email, wrong FROM users",
        "INSERT INTO users (id, email) VALUES (98765, 'MARKER_2'), (2, E'it\\'s MARKER_3')",
        "CREATE VIEW opened AS SELECT decrypt(email, 'MARKER_4') AS email /* MARKER_5 */ FROM users -- MARKER_6\n",
        "CREATE VIEW far AS SELECT a FROM dblink('host=h password=MARKER_7', $q$SELECT 'MARKER_8' a$q$) AS t (a int)",
        "CREATE FUNCTION f() RETURNS void AS $$ BEGIN CREATE ROLE r PASSWORD 'MARKER_9'; "
        "EXECUTE 'INSERT INTO copies SELECT id, email || ''MARKER_10'' FROM users'; END $$ LANGUAGE plpgsql",
        "CREATE TABLE defaults (token text DEFAULT 'MARKER_11', n int DEFAULT 98765)",
        "CREATE VIEW listed AS WITH c AS (SELECT 98765 AS n, 'MARKER_12' AS s UNION SELECT 2, 'MARKER_13') TABLE c",
        "CREATE VIEW broken AS SELECT email FROM users WHERE id = 1 'MARKER_14' 'MARKER_15' 98765",
        "\\set password MARKER_16\nCOPY users (id, email) FROM stdin;\n98765\tMARKER_17\n\\.\nSELECT email FROM users",
        "COPY users (email) FROM PROGRAM 'curl -u MARKER_18'",
        "SELECT email, 'MARKER_19 FROM users",
    ],
    "redshift": [
        "COPY users (email) FROM 's3://MARKER_1:MARKER/2@b/u' CREDENTIALS 'aws_secret_access_key=MARKER_3' CSV",
        "UNLOAD ('SELECT email FROM users WHERE email = ''MARKER_4''') TO 's3://b/o' ACCESS_KEY_ID 'MARKER_5'",
    ],
    "snowflake": [
        "COPY INTO users (email) FROM 'azure://a.net/c?sig=MARKER_1' CREDENTIALS=(AWS_KEY_ID=\"MARKER_2\" T=MARKER_3)",
        "CREATE VIEW unnamed AS SELECT decrypt(email, 'MARKER_4'), id + 987650 FROM users // MARKER_5\n",
        "CREATE PROCEDURE p() RETURNS string LANGUAGE JAVASCRIPT AS $$ var key = `MARKER_6`; // MARKER_7\n $$",
        "INSERT INTO copies SELECT id, '${password}' || email AS email FROM users",
    ],
    "tsql": [
        "CREATE PROCEDURE p AS BEGIN CREATE LOGIN l WITH PASSWORD = N'MARKER_1'; EXEC q MARKER_2, @pw = MARKER_3; "
        'EXEC q "MARKER_4", [MARKER_5]; SELECT email FROM users WHERE id = $98765.43 OR id = 0x98765 END\nGO\n',
        "SELECT a INTO far FROM OPENROWSET('SQLNCLI', 'Server=s;Pwd=MARKER_6', 'SELECT a FROM t') AS r",
        "SELECT a INTO other FROM OPENDATASOURCE('SQLNCLI', 'Password=MARKER_7').db.dbo.t",
        "BULK INSERT users FROM 'https://a.net/c/u.csv?MARKER_8' WITH (SECRET = 'MARKER_9')",
    ],
    "mysql": [
        "CREATE PROCEDURE p() BEGIN CREATE USER u IDENTIFIED BY \"MARKER_1\"; SELECT email, 'MARKER_2' FROM users; END",
        "CREATE TABLE far (a int) ENGINE=FEDERATED CONNECTION='mysql://MARKER_3:MARKER_4@h/d/t' # MARKER_5\n",
        'INSERT INTO elsewhere SELECT "MARKER_6", aes_decrypt(email, "MARKER_7") FROM users',
    ],
    "oracle": [
        "CONNECT scott/MARKER_1@db\nCREATE VIEW v AS SELECT email || q'[it's MARKER_2]' AS e FROM users",
        "CREATE DATABASE LINK l CONNECT TO u IDENTIFIED BY MARKER_3; CREATE VIEW w AS SELECT wrong FROM users",
        "BEGIN EXECUTE IMMEDIATE 'ALTER USER u IDENTIFIED BY MARKER_4'; INSERT INTO copies SELECT * FROM users; END",
    ],
    "clickhouse": [
        "CREATE TABLE far (a Int32) ENGINE = MySQL('h:3306', 'd', 't', 'MARKER_1', 'MARKER_2')",
        "INSERT INTO copies SELECT id, email FROM s3('https://MARKER_3@b.com/k?X-Sig=MARKER_4', 'MARKER_5', 'CSV')",
        "CREATE VIEW v AS SELECT a FROM mysql('h:3306', 'd', 't', 'MARKER_6', 'MARKER_7')",
        "CREATE DICTIONARY d (a Int32) PRIMARY KEY a SOURCE(MYSQL(user MARKER_8 password 'MARKER_9')) LAYOUT(FLAT())",
    ],
    "duckdb": [
        "CREATE VIEW a AS SELECT x FROM postgres_scan('host=h password=MARKER_1', 'public', 't')",
        "CREATE VIEW b AS SELECT x FROM read_csv('s3://b/k.csv?s3_secret_access_key=MARKER_2')",
        'CREATE VIEW c AS SELECT x FROM "https://u:MARKER_3@h/export?token=MARKER_4"',
        "CREATE VIEW d AS SELECT x FROM st_read('PG:host=h user=MARKER_5 password=MARKER_6')",
    ],
    "spark": [
        "CREATE TABLE far (a int) USING jdbc OPTIONS (url 'jdbc:mysql://h?password=MARKER_1', password \"MARKER_2\")",
        "CREATE EXTERNAL TABLE e (a int) LOCATION 's3a://k:MARKER_3@b/' TBLPROPERTIES ('secret' = 'MARKER_4')",
        "INSERT OVERWRITE DIRECTORY 's3a://k:MARKER_5@b/o' SELECT a FROM parquet.`s3a://k:MARKER_6@b/i`",
    ],
    "bigquery": [
        "EXPORT DATA OPTIONS (uri = 'gs://b/*.csv?key=MARKER_1') AS SELECT email, r'''MARKER_2\n'MARKER_3''' AS a "
        "FROM users",
    ],
}
DBT = {
    "dbt_project.yml": "name: shop\nprofile: shop\nvars: {salt: MARKER_1}\n",
    "profiles.yml": "shop: {target: a, outputs: {a: {type: postgres, password: MARKER_2}}}\n",
    "seeds/people.csv": "id,email\n98765,MARKER_3\n",
    "macros/salted.sql": "{% macro salted(c) %}md5({{ c }} || 'MARKER_4'){% endmacro %}",
    "models/sources.yml": "sources:\n  - name: raw\n    meta: {password: MARKER_5} # MARKER_6\n    tables:\n"
    "      - {name: logins, meta: {key: MARKER_7}, columns: [{name: id}]}\n"
    "      - {name: far, identifier: 'https://u:MARKER_14@h/a.csv?k=MARKER_15', columns: [{name: id}]}\n",
    "models/near.sql": "SELECT id FROM {{ source('raw', 'far') }}",
    "models/hashed.sql": "{{ config(pre_hook=\"SET key = 'MARKER_8'\") }}\n{% set key = 'MARKER_9' %}{# MARKER_10 #}\n"
    "SELECT {{ salted('email') }} AS a, email || '{{ var('salt') }}{{ key }}' AS b, wrong,\n"
    "  email || '{{ env_var('KEY', 'MARKER_11') }}' AS c FROM {{ ref('people') }}\n",
    "models/scored.py": "KEY = 'MARKER_12'\ndef model(dbt, session):\n    return f(dbt.ref('hashed'), 'MARKER_13')\n",
}


def sql_files():
    files = {"headwater.toml": '[variables]\npassword = "MARKER_0"\n'}
    for dialect, statements in STATEMENTS.items():
        files["headwater.toml"] += f'[[override]]\nfiles = "{dialect}/**"\ndialect = "{dialect}"\n'
        go = "GO\n" * (dialect == "tsql")
        files[f"{dialect}/all.sql"] = TABLES.replace("users", "own") + go + ";\n".join(statements) + ";\n"
    return files | {"users.sql": TABLES.splitlines()[0]}


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code < 2 and result.stdout, result.output
    return result.output


def leaks(text):
    return sorted({text[max(found.start() - 40, 0) : found.end()] for found in MARKER.finditer(text)})


@pytest.fixture(params=[(sql_files(), "users.sql", "users.email"), (DBT, "seeds/people.csv", "people.email")])
def planted(request, tmp_path):
    """A folder, a column that is read in it, and the file that declares that."""
    files, declaration, column = request.param
    return write_files(tmp_path / "work", files), column, declaration


def test_no_format_of_lineage_has_a_secret(planted):
    for detail in ("relations", "steps", "flat", "tables"):
        for name in ("text", "json", "openlineage", "lineagex", "mermaid", "dot", "csv"):
            assert leaks(run("lineage", planted[0], "--format", name, "--detail", detail)) == []


def test_no_report_has_a_secret(planted):
    folder, column, declaration = planted
    outputs = [run("check", folder, "--format", name) for name in ("text", "json", "sarif", "github")]
    outputs += [run("dependents", column, folder, "--format", name) for name in ("text", "json")]
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)
    (folder / declaration).write_text((folder / declaration).read_text().replace("email", "mail"))
    outputs += [run("diff", "HEAD", folder, "--format", name) for name in ("text", "json", "markdown")]
    assert all("wrong" in output or "email" in output for output in outputs)
    assert leaks("\n".join(outputs)) == []


def test_no_page_has_a_secret(planted):
    for page in (run("graph", planted[0], "-o", "-"), headwater.analyse(planted[0]).graph().html):
        blocks = blocks_of(page)
        assert "email" in "".join(blocks["files"].values())
        assert leaks(json.dumps(blocks)) == []


def test_the_cache_has_no_secret_and_no_sql(planted, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert run("check", planted[0]) == run("check", planted[0])
    stored = b"".join(file.read_bytes() for file in (tmp_path / "cache/headwater").iterdir()).decode("latin-1")
    assert leaks(stored) == [] and "email" not in stored
    database = sqlite3.connect(tmp_path / "cache/headwater/cache.sqlite")
    assert database.execute("SELECT count(*) FROM entries").fetchone()[0]
    database.close()


@pytest.mark.parametrize("dialect", STATEMENTS)
def test_no_saved_log_has_a_secret(dialect, tmp_path):
    staged = ["COPY INTO users FROM @stage/MARKER_1.csv", "CREATE TABLE t AS SELECT $1 a FROM @db.s.stage/MARKER_2/"]
    with (tmp_path / "log.csv").open("w", newline="") as file:
        rows = ["sql", "SELECT email FROM users", *STATEMENTS[dialect], *staged * (dialect == "snowflake")]
        csv.writer(file).writerows([row] for row in rows)
    output = run("lineage", tmp_path / "log.csv", "-d", dialect, "--save", tmp_path / "log.json", "--format", "json")
    assert "email" in (saved := (tmp_path / "log.json").read_text())
    assert leaks(output + saved) == []


def test_a_log_that_was_saved_with_a_bare_value_shows_its_statements_without_it(tmp_path):
    runs = [{"sql": "INSERT INTO copies EXEC p MARKER_1; SELECT email FROM users", "name": "job", "count": 1}]
    log = {"format": "headwater-query-log", "version": 1, "dialect": "tsql", "scripts": [runs]}
    write_files(
        tmp_path, {"log.json": json.dumps(log, indent=2), "headwater.toml": 'logs = ["log.json"]', "a.sql": TABLES}
    )
    page = json.dumps(blocks_of(run("graph", tmp_path, "-o", "-")))
    for output in (run("dependents", "users.email", tmp_path), page):
        assert "SELECT email FROM users" in output and leaks(output) == []
