# Which table a name means, and when a missing column is only a warning.

- id: table-given-to-a-helper
  dialect: postgres
  files:
    helpers.sql: |
      CREATE PROCEDURE widen(name text) LANGUAGE plpgsql AS $$
      DECLARE ddl text;
      BEGIN ddl := 'ALTER TABLE ' || name || ' ADD COLUMN seen date'; EXECUTE ddl; END $$;
      CREATE PROCEDURE prepare_table(name text) LANGUAGE plpgsql AS $$ BEGIN CALL widen(name); END $$;
    tables.sql: |
      CREATE TABLE ships (id int); CREATE TABLE docks (id int);
      CALL prepare_table('public.ships');
    all_ships.sql: SELECT * FROM ships
    q.sql: SELECT seen FROM all_ships; SELECT id, sighted FROM docks; SELECT id, sunk FROM ships;
  warnings: [unknown-column]
  errors: [{code: unknown-column, text: sighted}, {code: unknown-column, text: sunk}]

- id: tables-altered-in-a-loop
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE ships (id int);
      DO $$ DECLARE t text; BEGIN FOREACH t IN ARRAY string_to_array('ships', ',') LOOP
        EXECUTE format('ALTER TABLE %I ADD %I date', t, 'seen');
      END LOOP; END $$;
    q.sql: SELECT seen FROM ships
  warnings: [unknown-column]

- id: helper-that-a-routine-makes
  dialect: postgres
  files:
    helper.sql: |
      CREATE PROCEDURE install() LANGUAGE plpgsql AS $a$ BEGIN
        CREATE PROCEDURE stamp(t text) LANGUAGE plpgsql AS $b$ BEGIN
          EXECUTE format('ALTER TABLE %I ADD seen date', t);
        END $b$;
      END $a$;
      CALL install();
    tables.sql: CREATE TABLE ships (id int); CALL stamp('ships');
    q.sql: SELECT seen FROM ships
  warnings: [unknown-column]

- id: helper-that-adds-no-column
  dialect: tsql
  files:
    helper.sql: CREATE PROC guard @t sysname AS EXEC('ALTER TABLE ' + @t + ' ADD CONSTRAINT c CHECK (id > 0)');
    tables.sql: CREATE TABLE ships (id int); EXEC guard 'ships';
    q.sql: SELECT seen FROM ships
  errors: [{code: unknown-column, text: seen}]

- id: writers-agree
  dialect: spark
  files:
    first.sql: CREATE TABLE IF NOT EXISTS logs (id int); CREATE TABLE firm (id int);
    load.sql: INSERT INTO logs (id, host) VALUES (1, 'a'); INSERT INTO firm (id, port) VALUES (1, 2);
    read.sql: SELECT id, host, level FROM logs; SELECT id, port FROM firm;
    more.sql: SELECT id, level FROM logs
  warnings: [unknown-column, unknown-column]
  errors:
    - {code: unknown-column, file: read.sql, text: level}
    - {code: unknown-column, file: more.sql, text: level}
    - {code: unknown-column, file: load.sql, text: port}
    - {code: unknown-column, file: read.sql, text: port}

- id: a-doubt-keeps-the-width
  dialect: tsql
  files:
    t.sql: CREATE TABLE bins (id int);
    q.sql: INSERT INTO depot.bins VALUES (1, 2);
  warnings: [column-count]

- id: none-of-the-columns-fits
  dialect: postgres
  files:
    t.sql: CREATE TABLE bins (id int, label text);
    other.sql: SELECT shelf, weight FROM bins
    slips.sql: SELECT idd, lable FROM bins
    one_fits.sql: SELECT id, colour, height FROM bins
  warnings: [unknown-column, unknown-column]
  errors:
    - {code: unknown-column, text: idd}
    - {code: unknown-column, text: lable}
    - {code: unknown-column, text: colour}
    - {code: unknown-column, text: height}

- id: another-definition-fits
  dialect: postgres
  files:
    app/tables.sql: CREATE TABLE bins (id int);
    app/q.sql: SELECT id, shelf FROM bins
    setup/schema.sql: CREATE TABLE bins (id int, shelf int);
  warnings: [unknown-column]

- id: a-copy-of-the-definition-is-no-rival
  dialect: postgres
  files:
    east/bins.sql: CREATE TABLE bins (id int);
    east/q.sql: SELECT id, shelf FROM bins
    west/bins.sql: CREATE TABLE bins (id int, shelf int);
  errors: [{code: unknown-column, text: shelf}]

- id: table-of-a-sibling-project
  dialect: postgres
  files:
    services/post/tables.sql: CREATE TABLE users (id int);
    services/post/q.sql: SELECT id, nope FROM users
    services/chat/q.sql: SELECT id, nick FROM users
  warnings: [unknown-column]
  errors: [{code: unknown-column, text: nope}]

- id: dated-and-retired-scripts
  dialect: mysql
  files:
    schema.sql: CREATE TABLE bins (id int);
    fixes/bins-2019-04-30.sql: UPDATE bins SET shelf = 1;
    old_reports/q.sql: SELECT id, shelf FROM bins
    migrations/7.sql: INSERT INTO bins VALUES (1, 2);
    02_report.sql: SELECT id, nope FROM bins
  warnings: [unknown-column, unknown-column, column-count]
  errors: [{code: unknown-column, text: nope}]

- id: replaced-routine
  dialect: postgres
  files:
    1_all.sql: |
      CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT was FROM t); END $$;
      CREATE FUNCTION g() RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT gone FROM t); END $$;
      CREATE TABLE t (id int, was int, gone int);
      CREATE OR REPLACE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT id FROM t); END $$;
      ALTER TABLE t DROP was, DROP gone;
  warnings: [unknown-column]
  errors: [{code: unknown-column, text: gone}]

- id: column-renamed-onto-a-dump
  dialect: postgres
  files:
    schema.sql: CREATE TABLE t (id int, size int);
    m/1.sql: ALTER TABLE t ADD bulk int;
    m/2.sql: ALTER TABLE t RENAME bulk TO size;
    q.sql: SELECT size FROM t
  columns: {t: [id, size]}

- id: database-that-the-definition-does-not-state
  dialect: tsql
  files:
    shop/t.sql: CREATE TABLE dbo.bins (id int);
    other.sql: SELECT id, shelf FROM depot.dbo.bins
    folder.sql: SELECT id, nope FROM shop.dbo.bins
    used.sql: USE depot; SELECT id, wrong FROM depot.dbo.bins
  direct: {other.id: [dbo.bins.id]}
  warnings: [unknown-column]
  errors: [{code: unknown-column, text: nope}, {code: unknown-column, text: wrong}]

- id: linked-server-and-system-database
  dialect: tsql
  files:
    t.sql: CREATE TABLE dbo.bins (id int); CREATE TABLE dbo.backupset (id int);
    q.sql: SELECT shelf FROM far.depot.dbo.bins; SELECT name FROM msdb.dbo.backupset;
  warnings: []

- id: source-of-a-load-is-another-table
  dialect: snowflake
  files:
    t.sql: CREATE TABLE mart.bins (id int);
    load.sql: INSERT INTO mart.bins SELECT bin_no FROM landing.mart.bins;
    peek.sql: SELECT bin_no FROM landing.mart.bins
  warnings: []

- id: folders-above-a-query-conflict
  dialect: bigquery
  files:
    sql/test-p/web/days/query.sql: SELECT id FROM raw.hits
    by_project.sql: SELECT id, n FROM `live-p.web.days`
    by_dataset.sql: SELECT id, n FROM app.days
    meant.sql: SELECT id FROM `test-p.web.days`
  origins: {meant.id: [hits.id], by_project.id: [days.id], by_dataset.id: [app.days.id]}
  warnings: []

- id: placeholders-capture-nothing
  dialect: hive
  files:
    a/make.sql: CREATE TABLE ${out}.bins AS SELECT id FROM raw.crates;
    a/pallets.sql: SELECT id FROM raw.loads
    b/stated.sql: SELECT id FROM depot.bins
    b/same.sql: SELECT id FROM ${out}.bins
    b/open.sql: SELECT id FROM ${db}.pallets
  origins: {stated.id: [depot.bins.id], same.id: [crates.id], open.id: [pallets.id]}

- id: type-beside-a-table
  dialect: tsql
  files:
    a.sql: |
      CREATE TABLE dbo.bins (id int);
      CREATE TYPE dbo.bins AS TABLE (shelf int);
      ALTER TABLE dbo.bins ADD size int;
      GO
      CREATE PROC fill @given dbo.bins READONLY AS INSERT dbo.bins (id, size) SELECT shelf, 1 FROM @given;
    drop.sql: DROP TYPE dbo.bins; SELECT id FROM dbo.bins;
  warnings: []

- id: trigger-sees-its-own-script
  dialect: postgres
  files:
    t.sql: CREATE TABLE bins (id int); CREATE TABLE log (shelf int);
    f.sql: |
      CREATE FUNCTION note() RETURNS pg_catalog."trigger" LANGUAGE plpgsql AS $$
      BEGIN INSERT INTO log VALUES (NEW.shelf); RETURN NEW; END $$;
    more.sql: ALTER TABLE bins ADD shelf int; CREATE TRIGGER n AFTER INSERT ON bins FOR EACH ROW EXECUTE FUNCTION note();
  direct: {log.shelf: [bins.shelf]}
  warnings: []

- id: evolution-by-a-write
  dialect: databricks
  files:
    t.sql: CREATE TABLE bins (id int); CREATE TABLE news (id int, shelf int); CREATE TABLE crates (id int);
    load.sql: |
      INSERT WITH SCHEMA EVOLUTION INTO bins BY NAME SELECT * FROM news;
      COPY INTO crates FROM '/in' FILEFORMAT = JSON COPY_OPTIONS ('mergeSchema' = 'true');
    q.sql: SELECT b.shelf, c.size FROM bins b, crates c
  origins: {q.shelf: [news.shelf]}
  warnings: [unknown-column]

- id: evolution-as-a-property
  dialect: snowflake
  files:
    t.sql: |
      CREATE TABLE bins (id int); ALTER TABLE bins SET ENABLE_SCHEMA_EVOLUTION = TRUE;
      CREATE TABLE crates (id int) ENABLE_SCHEMA_EVOLUTION = FALSE;
    q.sql: SELECT b.shelf, c.size FROM bins b, crates c
  warnings: [unknown-column]
  errors: [{code: unknown-column, text: size}]

- id: partition-columns-of-files
  dialect: bigquery
  files:
    t.sql: |
      CREATE EXTERNAL TABLE d.listed (id INT64) WITH PARTITION COLUMNS (day DATE) OPTIONS (format = 'CSV');
      CREATE EXTERNAL TABLE d.found (id INT64) WITH PARTITION COLUMNS OPTIONS (format = 'CSV');
    q.sql: SELECT l.day, l.nope, f.month FROM d.listed l, d.found f
  errors: [{code: unknown-column, text: nope}]

- id: graph-and-ledger-tables
  dialect: tsql
  files:
    t.sql: CREATE TABLE port (id int) AS NODE; CREATE TABLE lane AS EDGE; CREATE TABLE fee (id int) WITH (LEDGER = ON);
    q.sql: SELECT y.id FROM port x, lane, port y WHERE MATCH(x<-(lane)-y); SELECT ledger_start_sequence_number FROM fee;
    all_fees.sql: SELECT * FROM fee
  columns: {all_fees: [id]}
  warnings: []

- id: spark-windows-variables-and-replacing
  dialect: databricks
  files:
    t.sql: CREATE TABLE hits (seen timestamp, n int); CREATE TABLE tops (n int); CREATE TABLE copy (seen timestamp, n int);
    spans.sql: SELECT session_window.end AS until FROM hits GROUP BY session_window(seen, '1 hour')
    load.sql: |
      DECLARE VARIABLE most int;
      SET VAR session.most = (SELECT max(n) FROM hits);
      INSERT INTO tops SELECT system.session.most;
      INSERT INTO copy AS c REPLACE ON c.n = h.n (SELECT * FROM hits) h;
  direct: {spans.until: [hits.seen], tops.n: [hits.n], copy.n: [hits.n]}
  warnings: []

- id: function-of-a-row
  dialect: postgres
  files:
    t.sql: CREATE TABLE bins (id int); CREATE TABLE crates (id int);
    f.sql: CREATE FUNCTION twice(public.bins) RETURNS int LANGUAGE sql AS 'SELECT 2';
    q.sql: SELECT b.twice FROM bins b; SELECT c.twice FROM crates c;
  direct: {q.twice: [bins.id]}
  errors: [{code: unknown-column, text: twice}]

- id: alias-list-repeats-a-column-of-flatten
  dialect: snowflake
  files:
    q.sql: SELECT value FROM t, LATERAL FLATTEN(t.items) f(value)
  warnings: []

- id: bad-quote-in-a-delimited-routine
  dialect: mysql
  files:
    t.sql: CREATE TABLE notes (body text); CREATE TABLE drafts (id int);
    p.sql: |
      DELIMITER //
      CREATE PROCEDURE p(given text)
      BEGIN
        SET given = 'it's';
        INSERT INTO notes SELECT given FROM drafts;
      END //
  errors: [{code: syntax}]

- id: more-columns-do-not-excuse-too-few-values
  dialect: snowflake
  files:
    t.sql: CREATE TABLE bins (id int, size int) ENABLE_SCHEMA_EVOLUTION = TRUE;
    q.sql: INSERT INTO bins VALUES (1); INSERT INTO bins VALUES (1, 2, 3);
  warnings: [column-count]
  errors: [{code: column-count}]

- id: outdated-definition-behind-a-star
  dialect: hive
  files:
    first.sql: CREATE TABLE IF NOT EXISTS logs (id int);
    a.sql: INSERT INTO logs SELECT id, host FROM web
    b.sql: INSERT INTO logs SELECT id, host FROM app
    read.sql: SELECT host FROM (SELECT * FROM logs UNION ALL SELECT * FROM logs) l
  warnings: [column-count, column-count, unknown-column]

- id: upgrades-that-are-not-the-whole-history
  dialect: mysql
  files:
    schema.sql: CREATE TABLE bins (id int); CREATE TABLE crates (id int, size int);
    upgrades/1.sql: ALTER TABLE crates ADD size int; CREATE TABLE bins (id int); CREATE TABLE own (id int);
    upgrades/2.sql: ALTER TABLE bins ADD UNIQUE (shelf); UPDATE own SET nope = 1;
  warnings: [unknown-column]
  errors: [{code: unknown-column, text: nope}]

- id: migration-that-is-not-sql
  dialect: postgres
  files:
    m/10_start.sql: CREATE TABLE bins (id int); CREATE TABLE crates (id int); UPDATE bins SET early = 1;
    m/20_shelves.js: knex.schema.alterTable('bins', (t) => t.integer('shelf'));
    m/25_report.py: print("crates")
    m/30_fill.sql: UPDATE bins SET shelf = 1; UPDATE crates SET size = 1;
    q.sql: SELECT id, shelf FROM bins
  warnings: [unknown-column, unknown-column]
  errors: [{code: unknown-column, text: early}, {code: unknown-column, text: size}]

- id: table-that-a-script-in-another-language-remakes
  dialect: snowflake
  files:
    t.sql: CREATE TABLE work.bins (id int);
    p.sql: |
      CREATE PROCEDURE remake() RETURNS string LANGUAGE javascript AS $$
        snowflake.execute({sqlText: `CREATE OR REPLACE TABLE work.bins AS SELECT ${columns} FROM raw.bins`});
      $$;
    q.sql: SELECT id, shelf FROM work.bins
  warnings: [unknown-column]

- id: table-given-to-a-helper-in-another-language
  dialect: snowflake
  files:
    t.sql: CREATE TABLE ${work}.bins_${env} (id int); CALL widen(UPPER('${work}.bins_${env}'));
    p.sql: |
      CREATE PROCEDURE widen(target string) RETURNS string LANGUAGE javascript AS $$
        snowflake.execute({sqlText: `ALTER TABLE ` + TARGET + `
          ADD COLUMN ` + missing()});
      $$;
    q.sql: SELECT id, shelf FROM ${work}.bins_${env}
  warnings: [unknown-column]

- id: ordinary-layouts-cast-no-doubt
  dialect: postgres
  files:
    tables/sales/t.sql: CREATE TABLE bins (id int);
    migrations/init.sql: CREATE TABLE crates (id int);
    views/sales/a.sql: SELECT id, one FROM bins
    daily_updates/b.sql: SELECT id, two FROM bins
    old_age_pension/c.sql: SELECT id, three FROM crates
    email_template.sql: CREATE TABLE email_template (id int;
  errors:
    - {code: unknown-column, text: one}
    - {code: unknown-column, text: two}
    - {code: unknown-column, text: three}
    - {code: syntax}

- id: names-of-upgrade-scripts
  dialect: mysql
  files:
    schema.sql: CREATE TABLE bins (id int);
    upgrade_1_to_2.sql: UPDATE bins SET a = 1;
    sql/migrate_v3.sql: UPDATE bins SET b = 1;
    releases/3.2/fill.sql: UPDATE bins SET c = 1;
  warnings: [unknown-column, unknown-column, unknown-column]

- id: folder-that-names-no-project
  dialect: bigquery
  files:
    analytics/marts/orders/query.sql: SELECT id FROM raw.sales
    q.sql: SELECT id FROM `my-p.marts.orders`
  origins: {q.id: [sales.id]}

- id: a-stated-rename-is-not-outvoted
  dialect: postgres
  files:
    m/1.sql: CREATE TABLE IF NOT EXISTS bins (id int, size int);
    m/2.sql: ALTER TABLE bins RENAME size TO volume;
    load.sql: UPDATE bins SET size = 1
    q.sql: SELECT id, size FROM bins
  errors: [{code: unknown-column, file: load.sql}, {code: unknown-column, file: q.sql}]

- id: ways-to-call-a-helper
  dialect: postgres
  files:
    f.sql: |
      CREATE FUNCTION widen(t text) RETURNS int LANGUAGE plpgsql AS $$
      BEGIN EXECUTE format($f$ALTER TABLE %I ADD seen date$f$, t); RETURN 1; END $$;
    t.sql: |
      CREATE TABLE a (id int); CREATE TABLE b (id int); CREATE TABLE c (id int);
      SELECT * FROM widen('a');
      SELECT 1, widen('b');
      DO $$ DECLARE n int; BEGIN n := widen('c'); END $$;
    q.sql: SELECT a.seen, b.seen, c.seen FROM a, b, c
  warnings: [unknown-column, unknown-column, unknown-column]

- id: helper-whose-result-is-kept
  dialect: tsql
  files:
    f.sql: CREATE PROC dbo.widen @t sysname AS EXEC('ALTER TABLE ' + @t + ' ADD seen date');
    t.sql: CREATE TABLE a (id int); DECLARE @rc int; EXEC @rc = dbo.widen 'a';
    q.sql: SELECT id, seen FROM a
  warnings: [unknown-column]

- id: evolution-for-a-session
  dialect: databricks
  files:
    t.sql: CREATE TABLE bins (id int, colour string);
    load.sql: |
      SET spark.databricks.delta.schema.autoMerge.enabled = true;
      MERGE INTO bins USING news ON bins.id = news.id WHEN NOT MATCHED THEN INSERT *;
    q.sql: SELECT id, shelf, colur FROM bins
  warnings: [unknown-column]
  errors: [{code: unknown-column, text: colur}]

- id: bad-quote-in-a-scripting-block
  dialect: snowflake
  files:
    t.sql: CREATE TABLE notes (body text);
    p.sql: |
      DECLARE given text;
      BEGIN
        given := 'it's';
        INSERT INTO notes (body) VALUES (given);
      END;
  errors: [{code: syntax}]
