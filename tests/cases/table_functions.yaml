# Built-in table functions, and the other ways in which a FROM item or a target stands for a table.

- id: openquery-reads-its-text
  about: The server qualifies the tables of a remote query, so a view over its own namesake is no cycle.
  dialect: tsql
  files:
    a.sql: |
      CREATE VIEW dbo.stock AS SELECT * FROM OPENQUERY(depot, 'SELECT qty AS units FROM dbo.stock WHERE site = ''N''');
    b.sql: |
      SELECT a.x, b.y, c.z INTO dbo.gathered
      FROM OPENROWSET('MSOLEDBSQL', 'Server=s;Pwd=p', 'SELECT x FROM db.dbo.one') a,
           OPENROWSET('MSOLEDBSQL', 's';'u';'p', db.dbo.two) b,
           OPENDATASOURCE('MSOLEDBSQL', 'Data Source=s').db.dbo.three c;
  columns: {dbo.gathered: [x, y, z]}
  edges: {dbo.gathered.x <- remote.db.dbo.one.x: {certainty: proven}}
  direct: {dbo.gathered.y: [two.y], dbo.gathered.z: [three.z]}
  warnings: []

- id: remote-names-are-never-errors
  about: A namesake in the workspace is a guess, and what it lacks is no mistake.
  dialect: postgres
  files:
    a.sql: |
      CREATE TABLE parts (id int);
      CREATE VIEW v AS SELECT * FROM dblink('dbname=shop', 'SELECT id, weight FROM parts') AS p (id int, kg int);
  columns: {v: [id, kg]}
  direct: {v.id: [parts.id], v.kg: [parts.weight]}
  certainty: {v.id <- parts.id: inferred}
  warnings: []

- id: remote-text-that-cannot-be-read
  dialect: tsql
  files:
    a.sql: CREATE VIEW v AS SELECT q.total FROM OPENQUERY(cube, 'SELECT FROM WHERE (') q;
  columns: {v: [total]}
  warnings: [unanalysed]

- id: remote-text-in-another-dialect
  dialect: bigquery
  files:
    a.sql: CREATE VIEW d.v AS SELECT id FROM EXTERNAL_QUERY("p.eu.shop", """SELECT "Id" FROM public.carts;""");
  direct: {v.id: [shop.public.carts.Id]}
  warnings: []

- id: remote-text-in-trino
  dialect: trino
  files:
    a.sql: CREATE VIEW v AS SELECT n FROM TABLE(pg.system.query(query => 'SELECT n FROM shop.carts'));
  direct: {v.n: [pg.shop.carts.n]}

- id: openquery-as-a-target
  dialect: tsql
  files:
    a.sql: |
      CREATE TABLE src (a int, b int);
      INSERT OPENQUERY(depot, 'SELECT p, q FROM added') SELECT a, b FROM src;
      UPDATE OPENQUERY(depot, 'SELECT p FROM changed WHERE id = 1') SET p = s.a FROM src s;
      DELETE OPENQUERY(depot, 'SELECT p FROM removed WHERE id = 1');
  direct: {added.p: [src.a], added.q: [src.b], changed.p: [src.a]}
  rows: {changed: [changed.id], removed: [removed.id]}
  warnings: []

- id: crosstab-with-extra-columns-and-categories
  checked: postgres
  dialect: postgres
  files:
    a.sql: |
      CREATE EXTENSION IF NOT EXISTS tablefunc;
      CREATE TABLE marks (pupil text, form int, subject text, mark text);
      CREATE TABLE subjects (title text);
      CREATE VIEW wide AS SELECT * FROM public.crosstab(
        'SELECT pupil, form, subject, mark FROM marks ORDER BY 1'::text, $$SELECT title FROM subjects$$
      ) AS t (who text, form int, art text, maths text);
      CREATE VIEW pairs AS SELECT * FROM crosstab2('SELECT pupil, subject, mark FROM marks');
  columns: {pairs: [row_name, category_1, category_2]}
  direct: {wide.who: [marks.pupil], wide.form: [marks.form], wide.maths: [marks.mark], pairs.category_2: [marks.mark]}
  indirect: {wide.art: [marks.subject, subjects.title]}
  warnings: []

- id: text-for-this-database-is-checked
  checked: duckdb
  dialect: duckdb
  files:
    a.sql: |
      CREATE TABLE t (a int, b int);
      CREATE VIEW one AS FROM query('SELECT a FROM t');
      CREATE VIEW whole AS FROM query_table('t');
      CREATE VIEW wrong AS FROM query('SELECT nope FROM t');
  columns: {whole: [a, b]}
  direct: {one.a: [t.a], whole.b: [t.b]}
  errors: [{code: unknown-column, text: nope}]

- id: a-common-name-is-the-workspaces-own
  checked: postgres
  dialect: postgres
  files:
    a.sql: |
      CREATE TABLE t (a int);
      CREATE FUNCTION query(word text) RETURNS TABLE (n int) LANGUAGE sql AS 'SELECT a FROM t';
      CREATE FUNCTION changes(since int) RETURNS TABLE (m int) LANGUAGE sql AS 'SELECT a FROM t';
      CREATE VIEW v AS SELECT n, m FROM query('x'), changes(1);
  origins: {v.n: [t.a], v.m: [t.a]}
  warnings: []

- id: change-tracking-and-capture
  dialect: tsql
  files:
    a.sql: |
      CREATE TABLE dbo.order_lines (id int, qty int);
      SELECT c.id, c.SYS_CHANGE_VERSION INTO tracked FROM CHANGETABLE(CHANGES dbo.order_lines, @since) AS c;
      SELECT qty, __$operation INTO captured FROM cdc.fn_cdc_get_all_changes_dbo_order_lines(@a, @b, N'all');
      SELECT k.RANK INTO ranked FROM CONTAINSTABLE(dbo.order_lines, qty, 'x', LANGUAGE N'English', 5) k;
  direct:
    tracked.id: [order_lines.id]
    tracked.SYS_CHANGE_VERSION: []
    captured.qty: [order_lines.qty]
    ranked.RANK: [order_lines.qty]
  certainty: {captured.qty <- order_lines.qty: inferred}
  warnings: []

- id: a-change-feed-reads-only-what-is-named
  dialect: databricks
  files:
    a.sql: |
      CREATE TABLE s.t (a INT, b INT);
      CREATE VIEW some AS SELECT a FROM table_changes('s.t', 1);
      CREATE VIEW every AS SELECT * FROM table_changes('s.t', 1, 5);
      CREATE VIEW wrong AS SELECT nope FROM table_changes('s.t', 1);
  columns: {every: [a, b, _change_type, _commit_version, _commit_timestamp]}
  reads: {some: [t.a]}
  errors: [{code: unknown-column, text: nope}]

- id: models-pass-their-input-on
  dialect: bigquery
  files:
    a.sql: |
      CREATE TABLE d.t (id INT64, prompt STRING);
      CREATE VIEW d.scored AS SELECT * FROM ML.PREDICT(MODEL d.m, TABLE d.t, STRUCT(0.5 AS threshold));
      CREATE VIEW d.later AS SELECT id, predicted_spam FROM d.scored;
      CREATE VIEW d.open AS SELECT k, predicted_spam FROM ML.PREDICT(MODEL d.m, TABLE d.undefined);
      CREATE VIEW d.told AS SELECT id, ml_generate_text_llm_result AS reply FROM ML.GENERATE_TEXT(MODEL d.m, TABLE d.t);
  origins: {later.id: [t.id], later.predicted_spam: [t.id, t.prompt], told.reply: [t.prompt]}
  direct: {open.k: [undefined.k], open.predicted_spam: [undefined.*]}
  certainty: {open.k <- undefined.k: proven}
  warnings: []

- id: arguments-that-name-columns
  dialect: bigquery
  files:
    a.sql: |
      CREATE TABLE d.t (id INT64, n INT64, ts TIMESTAMP, span RANGE<DATE>, vec ARRAY<FLOAT64>);
      CREATE TABLE d.asked (qid INT64, vec ARRAY<FLOAT64>);
      CREATE VIEW d.near AS SELECT query.qid, base.id, distance FROM VECTOR_SEARCH(TABLE d.t, 'vec', TABLE d.asked);
      CREATE VIEW d.filled AS SELECT * FROM GAP_FILL(TABLE d.t, ts_column => 'ts', bucket_width => INTERVAL 1 MINUTE,
        partitioning_columns => ['id'], value_columns => [('n', 'linear')]);
      CREATE VIEW d.runs AS SELECT id, session_range FROM RANGE_SESSIONIZE(TABLE d.t, 'span', ['id']);
      CREATE VIEW d.wrong AS SELECT id FROM RANGE_SESSIONIZE(TABLE d.t, 'spn', ['id']);
  columns: {filled: [ts, id, n]}
  direct:
    near.qid: [asked.qid]
    near.id: [t.id]
    near.distance: [t.vec, asked.vec]
    filled.n: [t.n]
    runs.session_range: [t.span]
  errors: [{code: unknown-column, text: spn}]

- id: descriptors
  dialect: trino
  files:
    a.sql: |
      CREATE TABLE t (a int, b int, ts timestamp);
      CREATE VIEW fewer AS SELECT * FROM TABLE(exclude_columns(input => TABLE(t), columns => DESCRIPTOR(b, ts)));
      CREATE VIEW windows AS SELECT a, window_end FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '5' MINUTE));
  columns: {fewer: [a]}
  direct: {fewer.a: [t.a], windows.a: [t.a], windows.window_end: [t.ts]}

- id: forecast-columns-are-named-after-their-values
  dialect: databricks
  files:
    a.sql: |
      CREATE TABLE t (ds DATE, shop INT, sold INT);
      CREATE VIEW v AS SELECT * FROM ai_forecast(TABLE(t), horizon => '2030-01-01', time_col => 'ds',
        value_col => ARRAY('sold'), group_col => 'shop');
  columns: {v: [ds, shop, sold_forecast, sold_upper, sold_lower]}
  direct: {v.shop: [t.shop], v.sold_upper: [t.sold]}

- id: clickhouse-tables-elsewhere
  dialect: clickhouse
  files:
    a.sql: |
      CREATE TABLE db.hits (a Int8) ENGINE = Log;
      CREATE VIEW everywhere AS SELECT a FROM cluster('main', 'db', 'hits');
      CREATE VIEW far AS SELECT b FROM remote('other:9000', logs.visits, 'user', 'secret');
      INSERT INTO FUNCTION remote('other:9000', logs.copy) (x) SELECT a FROM db.hits;
  direct: {everywhere.a: [db.hits.a], far.b: [remote.logs.visits.b], logs.copy.x: [db.hits.a]}
  warnings: []

- id: inline-views-as-targets
  dialect: oracle
  files:
    a.sql: |
      CREATE TABLE src (k NUMBER, x NUMBER);
      CREATE TABLE added (id NUMBER, y NUMBER);
      CREATE TABLE changed (id NUMBER, y NUMBER);
      CREATE TABLE removed (id NUMBER, y NUMBER);
      CREATE TABLE merged (id NUMBER, y NUMBER, live NUMBER);
      INSERT INTO (SELECT id, y AS z FROM added WHERE id < 5 WITH CHECK OPTION) v (z) SELECT x FROM src;
      UPDATE (SELECT c.y, s.x FROM changed c JOIN src s ON s.k = c.id) SET y = x;
      DELETE FROM (SELECT * FROM removed WHERE id > 1) r WHERE r.y = 2;
      MERGE INTO (SELECT * FROM merged WHERE live = 1) m USING src ON (m.id = src.k)
        WHEN MATCHED THEN UPDATE SET m.y = src.x;
  direct: {added.y: [src.x], changed.y: [src.x], merged.y: [src.x]}
  rows: {changed: [src.k], removed: [removed.id, removed.y], merged: [merged.live, src.k]}
  warnings: []

- id: unnest-lists-its-offset
  dialect: redshift
  files:
    a.sql: |
      CREATE TABLE t (labels SUPER);
      CREATE VIEW v AS SELECT u.label, u.place FROM t, UNNEST(t.labels) WITH OFFSET AS u (label, place);
  direct: {v.label: [t.labels], v.place: []}
  warnings: []

- id: a-limit-on-recursion
  dialect: databricks
  files:
    a.sql: |
      CREATE VIEW v AS WITH RECURSIVE up (n) MAX RECURSION LEVEL 9 AS (
        SELECT seed FROM t UNION ALL SELECT n + 1 FROM up) SELECT n FROM up;
  direct: {v.n: [t.seed]}
  warnings: []

- id: wildcard-tables-read-every-shard
  about: Shards that are only loaded count too. Views, other datasets and the table being built do not.
  dialect: bigquery
  files:
    a.sql: |
      CREATE TABLE d.log_all AS SELECT n, extra FROM `d.log_*`;
    b.sql: |
      CREATE TABLE d.log_1 (n INT64);
      CREATE TABLE d.log_2 (n INT64, extra INT64);
      INSERT d.log_3 (n) SELECT k FROM d.src;
      CREATE VIEW d.log_view AS SELECT 1 AS n;
      CREATE TABLE other.log_4 (n INT64);
  direct: {log_all.n: [log_1.n, log_2.n, log_3.n], log_all.extra: [log_2.extra, log_3.extra]}
  certainty: {log_all.n <- log_1.n: proven}
  warnings: []

- id: a-column-that-no-known-shard-has
  dialect: bigquery
  files:
    a.sql: CREATE TABLE d.log_1 (n INT64); CREATE VIEW d.v AS SELECT other FROM d.log_*;
  warnings: [unknown-column]

- id: merge-reads-the-tables-that-fit
  dialect: clickhouse
  files:
    a.sql: |
      CREATE TABLE db.log_1 (n Int8) ENGINE = Log;
      CREATE TABLE db.log_2 (n Int8) ENGINE = Log;
      CREATE TABLE db.backlog_1 (n Int8) ENGINE = Log;
      CREATE VIEW v AS SELECT n, _table FROM merge('db', '^log_[0-9]+$');
  direct: {v.n: [log_1.n, log_2.n]}
  warnings: []

- id: earlier-results-are-counted-back
  about: Every statement counts, even one that has no lineage.
  dialect: snowflake
  files:
    a.sql: |
      CREATE TABLE t (a INT, b INT);
      SELECT a AS n FROM t;
      SELECT b AS n FROM t;
      CREATE TABLE older AS SELECT n FROM TABLE(RESULT_SCAN(LAST_QUERY_ID(-2)));
      SELECT b AS n FROM t;
      SHOW TABLES;
      CREATE TABLE shown AS SELECT "name" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));
      CREATE TABLE past_show AS SELECT $1 AS n FROM TABLE(RESULT_SCAN(LAST_QUERY_ID(-3)));
  origins: {older.n: [t.a], past_show.n: [t.b]}
  direct: {shown.name: []}
  warnings: []

- id: a-query-id-in-a-variable
  dialect: snowflake
  files:
    a.sql: |
      CREATE TABLE t (a INT, b INT);
      SELECT a AS n FROM t;
      SET first = LAST_QUERY_ID();
      SELECT b AS n FROM t;
      CREATE TABLE kept AS SELECT n FROM TABLE(RESULT_SCAN($first));
      CREATE PROCEDURE p() RETURNS INT LANGUAGE SQL AS $$ BEGIN
        SELECT b AS n FROM t;
        LET id := SQLID;
        SHOW TABLES;
        INSERT INTO shown (n) SELECT $1 FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));
        INSERT INTO held (n) SELECT n FROM TABLE(RESULT_SCAN(:id));
      END $$;
  origins: {kept.n: [t.a], held.n: [t.b]}
  direct: {shown.n: []}
  warnings: []

- id: semantic-views
  about: Formulas use each other in any order, and a logical table tells namesakes apart.
  dialect: snowflake
  files:
    a.sql: |
      CREATE TABLE sales (id INT, buyer INT, amount INT, name TEXT, day DATE);
      CREATE TABLE people (id INT, name TEXT);
      CREATE SEMANTIC VIEW shop
        TABLES (s AS sales PRIMARY KEY (id) WITH SYNONYMS ('orders'), people PRIMARY KEY (id) COMMENT = 'buyers')
        RELATIONSHIPS (s (buyer) REFERENCES people)
        FACTS (PRIVATE s.net AS amount * 2)
        DIMENSIONS (s.name AS name, people.name AS people.name, s.year AS YEAR(day) COMMENT = 'of the sale')
        METRICS (each AS s.total / people.heads, s.total AS SUM(net), people.heads AS COUNT(id),
                 s.running AS SUM(total) OVER (PARTITION BY EXCLUDING s.year ORDER BY s.year));
      CREATE VIEW clause AS SELECT * FROM SEMANTIC_VIEW(shop METRICS each DIMENSIONS people.name WHERE s.year > 1);
      CREATE VIEW plain AS SELECT s.name, AGG(total) AS total FROM shop GROUP BY s.name;
      CREATE VIEW far AS SELECT * FROM SEMANTIC_VIEW(undefined METRICS x.m);
      CREATE VIEW wrong AS SELECT * FROM SEMANTIC_VIEW(shop METRICS people.total);
  columns: {clause: [each, name]}
  origins:
    clause.each: [sales.amount, people.id]
    clause.name: [people.name]
    plain.name: [sales.name]
    plain.total: [sales.amount]
    far.m: [undefined.m]
  rows: {shop: [sales.buyer, people.id], clause: [shop.year]}
  errors: [{code: unknown-column, text: total}]
  warnings: []

- id: metric-views
  dialect: databricks
  files:
    a.sql: |
      CREATE TABLE sales (buyer INT, amount INT, state INT);
      CREATE TABLE people (id INT, name STRING);
      CREATE VIEW shop WITH METRICS LANGUAGE YAML AS $$
      version: 1.1
      source: sales
      filter: state > 0
      joins:
        - name: p
          source: people
          on: source.buyer = p.id
      dimensions:
        - name: Buyer Name
          expr: "upper(p.name)"
      measures:
        - name: total
          expr: |-
            SUM(amount)
        - name: twice
          expr: MEASURE(total) * 2
      $$;
      CREATE VIEW v AS SELECT `Buyer Name` AS who, MEASURE(twice) AS twice FROM shop GROUP BY ALL;
  columns: {shop: [Buyer Name, total, twice]}
  origins: {v.who: [people.name], v.twice: [sales.amount]}
  rows: {shop: [sales.state, sales.buyer, people.id]}
  warnings: []

- id: schemas-in-strings
  dialect: databricks
  files:
    a.sql: |
      CREATE TABLE t (raw STRING, given STRING);
      CREATE VIEW nested AS SELECT j.at.* FROM (SELECT from_xml(raw, 'id INT, at STRUCT<x: INT, y: INT>') j FROM t);
      CREATE VIEW listed AS SELECT inline(from_json(raw, 'array<struct<a:int,b:decimal(4,2)>>')) FROM t;
      CREATE VIEW sampled AS SELECT from_json(raw, schema_of_json('{"b": 1, "a": 2}')).* FROM t;
      CREATE VIEW split AS SELECT from_csv(raw, 'a INT, b INT', map('sep', ';')).* FROM t;
      CREATE VIEW unknown AS SELECT from_json(raw, 'a INT' || given).other FROM t;
  columns: {nested: [x, y], listed: [a, b], sampled: [a, b], split: [a, b]}
  direct: {nested.y: [t.raw], unknown.other: [t.raw, t.given]}
  warnings: []

- id: a-structure-in-json
  checked: duckdb
  dialect: duckdb
  files:
    a.sql: |
      CREATE TABLE t (raw JSON);
      CREATE VIEW v AS SELECT j.* FROM (SELECT from_json(raw, '{"b": "INTEGER", "a": "VARCHAR"}') AS j FROM t);
  columns: {v: [b, a]}

- id: column-phrases
  dialect: teradata
  files:
    a.sql: |
      CREATE TABLE t (hired DATE, a INT, b INT, code VARCHAR(3));
      CREATE VIEW v AS
      SELECT hired (FORMAT 'YY') (CHAR(2)), a + b (NAMED total, TITLE 'Sum'), t.b (DECIMAL(5,2), FORMAT '9') AS c,
             a (INTEGER), code (TITLE 'Code'), YEAR(DATE) AS this_year
      FROM t WHERE code (NOT CASESPECIFIC) = 'x';
  columns: {v: [hired, total, c, a, code, this_year]}
  direct: {v.total: [t.a, t.b], v.this_year: []}
  edges: {v.code <- t.code: {subtype: identity}, v.a <- t.a: {subtype: transformation}}
  warnings: []

- id: clauses-that-change-no-lineage
  files:
    headwater.toml: |
      override = [
        {files = "a.sql", dialect = "databricks"}, {files = "b.sql", dialect = "tsql"},
        {files = "c.sql", dialect = "trino"}, {files = "d.sql", dialect = "teradata"},
        {files = "e.sql", dialect = "oracle"},
      ]
    a.sql: SELECT s.n FROM STREAM(t) WATERMARK ts DELAY OF INTERVAL 10 SECONDS s;
    b.sql: WITH CHANGE_TRACKING_CONTEXT (@who) UPDATE u SET n = t.n FROM t;
    c.sql: WITH SESSION query_max_run_time = '2h' SELECT n FROM t;
    d.sql: REPLACE VIEW d AS LOCKING ROW FOR ACCESS SELECT n FROM t;
    e.sql: SELECT n, con_id FROM CONTAINERS(t);
  direct: {a.n: [t.n], u.n: [t.n], c.n: [t.n], d.n: [t.n], e.n: [t.n], e.con_id: []}
  warnings: []
