# Corners of name resolution, writes and timelines. Model-labelled.

- id: postgres-update-from-itself
  about: In PostgreSQL the target of an UPDATE, named again with an alias, is a second copy.
  dialect: postgres
  files:
    t.sql: |
      CREATE TABLE staff (id int, boss int, floor int, boss_floor int);
      UPDATE staff SET boss_floor = b.floor FROM staff b WHERE b.id = staff.boss;
      UPDATE staff SET (floor, boss) = (SELECT max(s.id), min(s.boss_floor) FROM staff s);
  direct: {staff.boss_floor: [staff.floor], staff.floor: [staff.id], staff.boss: [staff.boss_floor]}

- id: postgres-upsert
  about: EXCLUDED is the row that was to be inserted, and the table's name is the row that is there.
  dialect: postgres
  files:
    t.sql: |
      CREATE TABLE feed (sku text, qty int, note text);
      CREATE TABLE stock (sku text PRIMARY KEY, qty int, last_qty int);
      INSERT INTO stock (sku, qty) SELECT sku, qty FROM feed
      ON CONFLICT (sku) DO UPDATE SET last_qty = EXCLUDED.qty, qty = stock.qty + EXCLUDED.qtty;
  direct: {stock.last_qty: [feed.qty], stock.qty: [feed.qty, stock.qty]}
  errors: [{code: unknown-column, text: qtty}]

- id: mysql-upsert-and-joined-update
  about: VALUES(c) is the inserted value, and a joined UPDATE writes each table that it sets.
  dialect: mysql
  files:
    t.sql: |
      CREATE TABLE feed (sku text, amount int, seen int);
      CREATE TABLE stock (sku text, qty int, last_qty int, peak int);
      INSERT INTO stock (sku, qty) SELECT sku, amount FROM feed f
      ON DUPLICATE KEY UPDATE last_qty = VALUES(qty), peak = f.seen;
      UPDATE stock s JOIN feed f ON f.sku = s.sku SET f.seen = s.qty;
  direct: {stock.last_qty: [feed.amount], stock.peak: [feed.seen], feed.seen: [stock.qty]}

- id: data-modifying-cte-moves-rows
  about: The rows that a DELETE returns are loaded into another table.
  dialect: postgres
  files:
    t.sql: |
      CREATE TABLE inbox (id int, body text, done boolean);
      CREATE TABLE archive (id int, body text, done boolean);
      WITH moved AS (DELETE FROM inbox WHERE done RETURNING *) INSERT INTO archive SELECT * FROM moved;
  direct: {archive.body: [inbox.body]}
  rows: {archive: [inbox.done], inbox: [inbox.done]}

- id: tsql-update-through-cte
  about: An UPDATE or DELETE of a CTE writes the table that the CTE copies.
  dialect: tsql
  files:
    t.sql: |
      CREATE TABLE dbo.laps (car int, seconds int, place int);
      WITH ranked AS (SELECT place AS p, ROW_NUMBER() OVER (ORDER BY seconds) + car AS n FROM dbo.laps)
      UPDATE ranked SET p = n;
  direct: {dbo.laps.place: [dbo.laps.car]}
  indirect: {dbo.laps.place: [dbo.laps.seconds]}

- id: tsql-identity-and-computed-take-no-value
  about: An INSERT with no list passes over identity and computed columns.
  dialect: tsql
  files:
    t.sql: |
      CREATE TABLE dbo.src (a int, b int);
      CREATE TABLE dbo.dst (id int IDENTITY(1, 1), x int, twice AS x * 2, y int);
      INSERT INTO dbo.dst SELECT a, b FROM dbo.src;
  direct: {dbo.dst.x: [dbo.src.a], dbo.dst.y: [dbo.src.b], dbo.dst.twice: [dbo.dst.x], dbo.dst.id: []}

- id: copy-has-its-file-as-source
  about: COPY and LOAD make the file a source.
  dialect: postgres
  files:
    t.sql: |
      CREATE TABLE trips (id int, km int);
      COPY trips (id, km) FROM '/data/trips' WITH (FORMAT csv);
      COPY trips (id, kms) FROM stdin;
      \.
  direct: {trips.km: ["/data/trips.*"]}
  errors: [{code: unknown-column, text: kms}]

- id: variable-overwritten-in-both-arms
  about: A value that both arms of an IF overwrite is lost, and one that only one arm overwrites is not.
  dialect: postgres
  files:
    t.sql: |
      CREATE TABLE src (a int, b int, c int, d int);
      CREATE TABLE dst (x int, y int);
      DO $$ DECLARE v int; BEGIN
        SELECT a INTO v FROM src;
        IF random() > 0.5 THEN SELECT b INTO v FROM src; ELSE SELECT c INTO v FROM src; END IF;
        INSERT INTO dst (x) VALUES (v);
        IF random() > 0.5 THEN SELECT d INTO v FROM src; END IF;
        INSERT INTO dst (y) VALUES (v);
      END $$;
  direct: {dst.x: [src.b, src.c], dst.y: [src.b, src.c, src.d]}

- id: variable-carried-round-a-loop
  about: A statement early in a loop sees what a later one assigned in the round before.
  dialect: tsql
  files:
    t.sql: |
      CREATE TABLE dbo.src (a int, b int);
      DECLARE @v int = (SELECT MAX(a) FROM dbo.src)
      WHILE @v > 0
      BEGIN
        INSERT INTO dbo.dst (x) VALUES (@v)
        SELECT @v = @v - MIN(b) FROM dbo.src
      END
  direct: {dbo.dst.x: [dbo.src.a, dbo.src.b]}

- id: routine-test-counts-in-reads-only
  about: The test of an IF is read by its procedure, and decides nothing else.
  dialect: tsql
  files:
    t.sql: |
      CREATE TABLE dbo.flags (is_on bit);
      CREATE TABLE dbo.src (a int);
      GO
      CREATE PROCEDURE dbo.p AS
      IF EXISTS (SELECT 1 FROM dbo.flags WHERE is_on = 1) SELECT a FROM dbo.src
      SELECT a + 1 AS b FROM dbo.src
  columns: {dbo.p: [a], "dbo.p#2": [b]}
  only_rows: {dbo.p: []}
  reads: {dbo.p: [dbo.flags.is_on, dbo.src.a]}

- id: routine-ddl-only-loads-an-outside-table
  about: A procedure that drops and rebuilds a declared table loads it, and does not redefine it.
  dialect: tsql
  files:
    tables.sql: |
      CREATE TABLE dbo.src (a int, b int);
      CREATE TABLE dbo.dst (a int, note text);
    p.sql: |
      CREATE PROCEDURE dbo.rebuild AS
      DROP TABLE dbo.dst
      SELECT b AS a, a AS extra INTO dbo.dst FROM dbo.src
      SELECT extra FROM dbo.dst
    v.sql: CREATE VIEW dbo.v AS SELECT * FROM dbo.dst
  columns: {dbo.v: [a, note]}
  origins: {dbo.v.a: [dbo.src.b]}

- id: function-that-calls-a-reading-function
  about: A function is a source if it reads a relation only through another function.
  dialect: postgres
  files:
    t.sql: |
      CREATE TABLE rates (rate numeric);
      CREATE TABLE sale (gross numeric);
      CREATE FUNCTION rate() RETURNS numeric LANGUAGE sql AS $$ SELECT max(rate) FROM rates $$;
      CREATE FUNCTION taxed(x numeric) RETURNS numeric LANGUAGE sql AS $$ SELECT x * rate() $$;
      CREATE FUNCTION doubled(x numeric) RETURNS numeric LANGUAGE sql AS $$ SELECT my_builtin(x) * 2 $$;
      CREATE VIEW v AS SELECT taxed(gross) AS total, doubled(gross) AS twice FROM sale;
  origins: {v.total: [sale.gross, rates.rate], v.twice: [sale.gross]}

- id: migration-view-follows-renames
  about: A view keeps its edges when a later migration renames its table and its column.
  dialect: postgres
  files:
    m/1_a.sql: |
      CREATE TABLE user_ (id int, nick text);
      CREATE VIEW nicks AS SELECT nick FROM user_;
    m/2_b.sql: |
      ALTER TABLE user_ RENAME TO person;
      ALTER TABLE person RENAME COLUMN nick TO handle;
    report.sql: SELECT nick FROM person;
  direct: {nicks.nick: [person.handle]}
  errors: [{code: unknown-column, file: report.sql, text: nick}]

- id: migration-view-follows-replaced-view
  about: A view reads the last definition of the view below it.
  dialect: postgres
  files:
    m/V1__a.sql: |
      CREATE TABLE t (a int, b int);
      CREATE VIEW lower_v AS SELECT a AS x FROM t;
      CREATE VIEW upper_v AS SELECT x FROM lower_v;
    m/V1.1__b.sql: CREATE OR REPLACE VIEW lower_v AS SELECT b AS x FROM t;
  origins: {upper_v.x: [t.b]}

- id: migration-cascade-takes-views
  about: In PostgreSQL a view goes with the table that it reads, and a replaced function loads nothing.
  dialect: postgres
  files:
    m/01.sql: |
      CREATE TABLE t (a int, b int);
      CREATE TABLE gone (a int);
      CREATE TABLE log (x int);
      CREATE VIEW v AS SELECT a FROM gone;
      CREATE FUNCTION f() RETURNS void LANGUAGE sql AS $$ INSERT INTO log SELECT a FROM t $$;
    m/02.sql: |
      DROP TABLE gone CASCADE;
      CREATE OR REPLACE FUNCTION f() RETURNS void LANGUAGE sql AS $$ INSERT INTO log SELECT b FROM t $$;
  absent: [v, gone]
  direct: {log.x: [t.b]}

- id: migration-column-dropped-and-added-again
  about: A new column does not inherit the sources of a dropped one of its name.
  dialect: postgres
  files:
    job.sql: |
      CREATE TABLE src (a int, b int);
      CREATE TABLE t AS SELECT a AS k, a AS x FROM src;
      ALTER TABLE t DROP COLUMN x;
      ALTER TABLE t ADD COLUMN x int;
      UPDATE t SET x = src.b FROM src;
  direct: {t.x: [src.b]}

- id: alter-from-another-file
  about: Outside migrations the order of files is not known, so neither name of a renamed column is an error.
  dialect: postgres
  files:
    tables.sql: CREATE TABLE t (a int, b int);
    patch.sql: ALTER TABLE t RENAME COLUMN b TO c; ALTER TABLE t ADD COLUMN d int;
    views.sql: |
      CREATE VIEW v AS SELECT * FROM t;
      CREATE VIEW w AS SELECT b, c, e FROM t;
  columns: {t: [a, c, d], v: [a, c, d]}
  direct: {w.b: [t.c]}
  errors: [{code: unknown-column, text: e}]

- id: editions-in-versioned-folders
  about: Reports inside a versioned folder are checked against that folder's schema.
  dialect: postgres
  files:
    v1/schema.sql: CREATE TABLE stay (ward text);
    v1/reports/a.sql: CREATE VIEW a AS SELECT ward FROM stay;
    v2/a_view.sql: CREATE VIEW b AS SELECT unit FROM stay;
    v2/schema.sql: CREATE TABLE stay (unit text);
    now.sql: CREATE VIEW c AS SELECT * FROM stay;
  columns: {a: [ward], c: [unit]}

- id: view-built-from-its-namesake-at-a-distance
  about: A qualified name does not mean a view of its name that is built from it through another view.
  dialect: postgres
  files:
    orders.sql: CREATE VIEW orders AS SELECT id FROM stg_orders;
    stg.sql: CREATE VIEW stg_orders AS SELECT id, amount FROM raw.orders;
  origins: {orders.id: [raw.orders.id]}
  warnings: []

- id: view-that-reads-itself
  about: A view that names itself is a cycle, and a table that is rebuilt from itself is not.
  dialect: snowflake
  files:
    v.sql: CREATE VIEW v AS SELECT a FROM v;
    t.sql: CREATE OR REPLACE TABLE t AS SELECT DISTINCT a FROM t;
  errors: [{code: cycle, file: v.sql}]

- id: near-miss-of-a-table
  about: A name one slip away from a table is a warning, and any other unknown table is simply external.
  dialect: postgres
  files:
    t.sql: |
      CREATE TABLE customers (id int);
      CREATE TABLE sales_2023 (id int);
      CREATE VIEW a AS SELECT id FROM custmers;
      CREATE VIEW b AS SELECT id FROM sales_2024 UNION SELECT id FROM suppliers UNION SELECT id FROM crm.customer;
  warnings: [unknown-relation]

- id: bigquery-element-hides-its-array
  about: The alias of an element hides the array column of the same name.
  dialect: bigquery
  files:
    v.sql: |
      CREATE TABLE d.t (metrics ARRAY<STRUCT<name STRING>>);
      CREATE VIEW d.v AS SELECT metrics.name, TO_JSON_STRING(metrics) AS doc FROM d.t CROSS JOIN UNNEST(metrics) AS metrics;
      CREATE VIEW d.w AS WITH e AS (SELECT *, aa FROM d.t, UNNEST(fn(metrics)) AS aa) SELECT aa.id, other FROM e;
  direct: {d.v.name: [d.t.metrics], d.w.other: [d.t.metrics]}

- id: struct-field-of-a-branch-with-unknown-fields
  about: Beside a struct that is built, a struct whose fields are not known gives only the field that is asked for.
  dialect: bigquery
  files:
    v.sql: |
      CREATE VIEW d.towns AS
      SELECT home.town FROM (SELECT STRUCT(town, zip) AS home FROM d.person UNION ALL SELECT address FROM d.archive);
  direct: {d.towns.town: [d.person.town, d.archive.address]}
  edges: {d.towns.town <- d.archive.address: {field: town}}

- id: struct-field-origins-across-views
  about: Through a view that only copies a struct, the edge still names the field.
  dialect: duckdb
  files:
    v.sql: |
      CREATE TABLE person (town TEXT, zip TEXT);
      CREATE VIEW packed AS SELECT {'town': town, 'zip': zip} AS home FROM person;
      CREATE VIEW passed AS SELECT * FROM packed;
      CREATE VIEW towns AS SELECT home.town FROM passed;
  edges: {towns.town <- passed.home: {field: town}}

- id: subquery-over-undefined-table-may-be-correlated
  about: A bare name may be the undefined inner table's or the declared outer one's, and neither is dropped.
  dialect: postgres
  files:
    v.sql: |
      CREATE TABLE orders (order_id int);
      CREATE VIEW v AS SELECT 1 AS one FROM orders WHERE EXISTS (SELECT 1 FROM ext.refunds r WHERE r.id = order_id);
  rows: {v: [orders.order_id, ext.refunds.id]}

- id: union-of-undefined-stars
  about: A name that is asked of a union of stars reaches every branch for sure.
  dialect: postgres
  files:
    v.sql: |
      CREATE VIEW both_years AS SELECT * FROM y1 UNION ALL SELECT * FROM y2;
      CREATE VIEW joined AS SELECT * FROM y3 CROSS JOIN y4;
      CREATE VIEW v AS SELECT amount FROM both_years;
      CREATE VIEW w AS SELECT colour FROM joined;
  origins: {v.amount: [y1.amount, y2.amount], w.colour: [y3.colour, y4.colour]}
  certainty: {v.amount <- y2.amount: proven, w.colour <- y3.colour: ambiguous}

- id: alias-in-join-condition
  about: Where ON sees the select list, the alias's sources decide the rows.
  dialect: snowflake
  files:
    v.sql: |
      CREATE TABLE a (email STRING);
      CREATE TABLE b (login STRING);
      CREATE VIEW v AS SELECT LOWER(a.email) AS handle FROM a JOIN b ON b.login = handle;
  rows: {v: [a.email, b.login]}

- id: subquery-widths
  about: A subquery that stands for one value must have one column.
  dialect: postgres
  files:
    v.sql: |
      CREATE TABLE t (a int, b int);
      CREATE VIEW good AS SELECT a FROM t WHERE (a, b) IN (SELECT a, b FROM t) AND EXISTS (SELECT a, b FROM t);
      CREATE VIEW bad AS SELECT (SELECT a, b FROM t) AS x;
  errors: [{code: column-count, file: v.sql}]

- id: insert-values-width
  about: Literal rows are counted too.
  dialect: postgres
  files:
    v.sql: |
      CREATE TABLE t (a int, b int);
      INSERT INTO t (a, b) VALUES (1, 2), (3, 4);
      INSERT INTO t (a) VALUES (1, 2);
  errors: [{code: column-count}]

- id: constraints-are-checked
  about: A typo in an index, a key or a foreign key is an error, also where tables refer to each other.
  dialect: postgres
  files:
    a.sql: CREATE TABLE a (id int PRIMARY KEY, b_id int, CHECK (b_idd > 0)); CREATE INDEX ON a (idd);
    b.sql: CREATE TABLE b (id int PRIMARY KEY, a_id int REFERENCES a (iid));
  errors:
    - {code: unknown-column, text: b_idd}
    - {code: unknown-column, text: idd}
    - {code: unknown-column, text: iid}

- id: tsql-use-database
  about: USE tells apart tables of one name in two databases.
  dialect: tsql
  files:
    tables.sql: |
      USE Sales
      CREATE TABLE dbo.people (basket int)
      GO
      USE Payroll
      CREATE TABLE people (salary int)
    v.sql: |
      USE Payroll
      GO
      CREATE VIEW dbo.v AS SELECT p.*, s.* FROM dbo.people p CROSS JOIN Sales..people s
  columns: {Payroll.dbo.v: [salary, basket]}

- id: swap-with-a-table-of-another-file
  about: A table that is built and swapped in loads the declared table.
  dialect: snowflake
  files:
    tables.sql: CREATE TABLE mart.cat (isbn string);
    job.sql: |
      CREATE OR REPLACE TABLE mart.cat_next AS SELECT code AS isbn FROM landing.books;
      ALTER TABLE mart.cat_next SWAP WITH mart.cat;
      DROP TABLE mart.cat_next;
  origins: {mart.cat.isbn: [landing.books.code]}

- id: trigger-function-with-no-trigger
  about: NEW has no known table until a trigger names one, and is no error.
  dialect: postgres
  files:
    f.sql: |
      CREATE TABLE audit (who text);
      CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN NEW.stamp := now(); INSERT INTO audit SELECT NEW.who; INSERT INTO audit SELECT NEW.*; RETURN NEW; END $$;
  direct: {audit.who: []}

- id: oracle-record-fills-a-row
  about: A record may fill a whole row.
  dialect: oracle
  files:
    t.sql: |
      CREATE TABLE src (a NUMBER, b NUMBER);
      CREATE TABLE dst (a NUMBER, b NUMBER);
      BEGIN FOR r IN (SELECT a, b FROM src) LOOP INSERT INTO dst VALUES r; END LOOP; END;
      /
  direct: {dst.b: [src.b]}

- id: migrations-beside-a-dump-of-today
  about: A migration may read a column that a later one drops, though the only CREATE TABLE is today's.
  dialect: postgres
  files:
    schema.sql: CREATE TABLE edit (id int, note text);
    updates/2013-01-01-copy.sql: UPDATE edit SET note = data;
    updates/2016-05-12-drop.sql: ALTER TABLE edit DROP COLUMN data;
    report.sql: SELECT data FROM edit;
  errors: [{code: unknown-column, file: report.sql, text: data}]

- id: cycle-only-by-a-guess-about-databases
  about: Names that differ in their database close no cycle.
  dialect: snowflake
  files:
    provider.sql: CREATE VIEW pkg.shared.revenue AS SELECT * FROM demo.series.revenue;
    setup.sql: CREATE VIEW series.revenue AS SELECT * FROM shared.revenue;
  origins: {"series.revenue.*": ["demo.series.revenue.*"]}

- id: schema-chosen-at-run-time
  about: A table in a placeholder's schema ties with one that has no schema.
  dialect: hive
  files:
    one/tables.sql: USE ${DB}; CREATE TABLE customer (c_sk int);
    two/tables.sql: CREATE TABLE customer (c_key int);
    queries/q.sql: SELECT c_sk FROM customer;
  certainty: {q.c_sk <- customer.c_sk: ambiguous}

- id: routine-may-run-before-a-later-drop
  about: A routine may use a column that its script drops afterwards, and one that its script adds afterwards.
  dialect: postgres
  files:
    install.sql: |
      CREATE TABLE staff (org text, node text);
      CREATE FUNCTION convert() RETURNS void LANGUAGE plpgsql AS $$
      BEGIN UPDATE staff SET node = org, depth = length(orgg); END $$;
      ALTER TABLE staff ADD COLUMN depth int;
      SELECT convert();
      ALTER TABLE staff DROP COLUMN org;
  columns: {staff: [node, depth]}
  errors: [{code: unknown-column, text: orgg}]

- id: widths-after-a-comparison
  about: A subquery has as many columns as the value or the row that it is compared with.
  checked: postgres
  dialect: postgres
  files:
    t.sql: CREATE TABLE t (a int, b int); UPDATE t SET (a, b) = (SELECT b, a FROM t);
    wide.sql: SELECT 1 FROM t WHERE a NOT IN (SELECT a, b FROM t);
    narrow.sql: SELECT 1 FROM t WHERE (a, b) = ANY (SELECT a FROM t);
    argument.sql: SELECT coalesce((SELECT a, b FROM t), 0);
  errors:
    - {code: column-count, file: wide.sql}
    - {code: column-count, file: narrow.sql}
    - {code: column-count, file: argument.sql}

- id: subquery-that-is-a-row
  about: In Trino, several columns of a subquery make one row.
  dialect: trino
  files:
    v.sql: CREATE TABLE t (a int, b int); SELECT (SELECT a, b FROM t) AS pair;

- id: subquery-that-is-a-document
  about: FOR JSON makes one value of any columns.
  dialect: tsql
  files:
    v.sql: CREATE TABLE t (a int, b int); SELECT (SELECT a, b FROM t FOR JSON PATH) AS doc;

- id: duckdb-joins-and-repeats
  about: USING keeps the left's order and wins a bare name, a comma ends its left side, and a repeat gets a number.
  checked: duckdb
  dialect: duckdb
  files:
    v.sql: |
      CREATE TABLE t (a int, b int);
      CREATE TABLE u (b int, c int);
      CREATE TABLE w (b int, d int);
      CREATE VIEW ordered AS SELECT * FROM t JOIN u USING (b);
      CREATE VIEW bare AS SELECT b FROM w, t JOIN u USING (b);
      CREATE VIEW repeated AS SELECT b_1 FROM (SELECT * FROM t, u);
      CREATE VIEW outwards AS SELECT (SELECT x.c FROM t AS x) AS c FROM u AS x;
      CREATE VIEW nearest AS SELECT n.x FROM t, u JOIN LATERAL (SELECT b AS x) AS n ON true;
      CREATE VIEW spare AS WITH k (x, y) AS (SELECT a FROM t) SELECT * FROM k;
      CREATE VIEW unread AS WITH k AS (SELECT nope FROM t) SELECT a FROM t;
  columns: {ordered: [a, b, c], spare: [x]}
  direct: {bare.b: [t.b], repeated.b_1: [u.b], outwards.c: [u.c], nearest.x: [u.b]}
  warnings: [unknown-column]

- id: names-with-combining-marks
  about: An accent that is a character of its own, or a vowel sign, is part of its name.
  dialect: postgres
  files:
    a.sql: "CREATE TABLE t (gro\u0308sse int, नाम text); CREATE VIEW v AS SELECT gro\u0308sse AS a, नाम AS b FROM t;"
  direct: {v.a: ["t.gro\u0308sse"], v.b: [t.नाम]}
