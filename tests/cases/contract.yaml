# What a name means at each point of a script, where a simpler reading would give a false error or lose an edge.
# Model-labelled.

- id: contract-search-path-before-default-schema
  about: After a script chooses a schema, a table in it hides one that states no schema.
  dialect: postgres
  files:
    q.sql: |
      CREATE TABLE t (a int);
      SET search_path TO staging, public;
      CREATE TABLE t (b int);
      ALTER TABLE t ADD COLUMN c int;
      CREATE VIEW v AS SELECT b, c FROM t;
      RESET search_path;
      CREATE VIEW w AS SELECT * FROM t;
  columns: {w: [a]}
  direct: {v.c: [staging.t.c]}

- id: contract-qualified-name-passes-a-temporary-table
  about: A schema picks the lasting table, though a temporary one has its name.
  dialect: postgres
  files:
    q.sql: CREATE TEMP TABLE t (a int); CREATE TABLE t (b int); CREATE VIEW v AS SELECT * FROM public.t;
  columns: {v: [b]}
  certainty: {v.b <- t.b: proven}

- id: contract-read-before-replacement
  about: A copy that is taken before a table is dropped and made anew reads the old table.
  dialect: postgres
  files:
    q.sql: |
      CREATE TABLE kept AS SELECT old FROM t;
      DROP TABLE t;
      CREATE TABLE t (fresh int);
      INSERT INTO t SELECT old FROM kept;
  direct: {kept.old: [t.old], t.fresh: [kept.old]}
  warnings: []

- id: contract-rename-before-replacement
  about: A table that is renamed out of the way does not have the columns of the one that takes its name.
  dialect: sqlite
  files:
    q.sql: |
      ALTER TABLE t RENAME TO t_old;
      CREATE TABLE t (fresh int);
      INSERT INTO t SELECT old FROM t_old;
      DROP TABLE t_old;
  direct: {t.fresh: [t_old.old]}
  warnings: []

- id: contract-children-follow-their-parent
  about: Children and partitions get the changes of their parent, from any file.
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE parent (a int) PARTITION BY LIST (a);
      CREATE TABLE part PARTITION OF parent FOR VALUES IN (1);
      ALTER TABLE parent RENAME a TO b;
      CREATE TABLE base (x int);
      CREATE TABLE child () INHERITS (base);
      CREATE TABLE copy (LIKE base);
    later.sql: ALTER TABLE base ADD COLUMN y int;
    v.sql: CREATE VIEW v AS SELECT b, y FROM part, child;
  columns: {part: [b], child: [x, y], copy: [x]}
  direct: {v.b: [part.b], v.y: [child.y]}

- id: contract-history-and-synonym-follow-their-table
  about: A column that is added later is in the history table and behind the synonym too.
  dialect: tsql
  files:
    q.sql: |
      CREATE TABLE dbo.t (a int) WITH (SYSTEM_VERSIONING = ON (HISTORY_TABLE = dbo.past))
      GO
      CREATE SYNONYM dbo.other FOR dbo.t
      GO
      ALTER TABLE dbo.t ADD b int
      GO
      SELECT p.b, o.b AS c FROM dbo.past p, dbo.other o
  origins: {q.b: [t.b], q.c: [t.b]}

- id: contract-sqlite-views-are-expanded-late
  about: In SQLite a view's star has the columns that its table has now.
  dialect: sqlite
  files:
    q.sql: CREATE TABLE t (a int); CREATE VIEW v AS SELECT * FROM t; ALTER TABLE t ADD b int; SELECT b FROM v;
  origins: {q.b: [t.b]}

- id: contract-tables-made-in-arms-add-up
  about: Either arm may have made the table, so both load what reads it.
  dialect: postgres
  files:
    q.sql: |
      CREATE PROCEDURE p(is_full boolean) LANGUAGE plpgsql AS $$
      BEGIN
        IF is_full THEN CREATE TEMP TABLE w AS SELECT x, y FROM archive;
        ELSE CREATE TEMP TABLE w AS SELECT x FROM recent;
        END IF;
        INSERT INTO total (x) SELECT x FROM w;
        IF is_full THEN INSERT INTO total (y) SELECT y FROM w; END IF;
      END $$;
  origins: {total.x: [archive.x, recent.x], total.y: [archive.y]}

- id: contract-routine-is-replaced
  about: A second definition with the same parameters replaces the first, and one with others is an overload.
  dialect: postgres
  files:
    q.sql: |
      CREATE FUNCTION f() RETURNS int LANGUAGE sql AS $$ SELECT x FROM s $$;
      CREATE OR REPLACE FUNCTION f() RETURNS int LANGUAGE sql AS $$ SELECT y FROM s $$;
      CREATE FUNCTION g(k int) RETURNS int LANGUAGE sql AS $$ SELECT x FROM s $$;
      CREATE FUNCTION g(k text) RETURNS int LANGUAGE sql AS $$ SELECT y FROM s $$;
      CREATE VIEW v AS SELECT f() AS a, g(1) AS b;
  origins: {v.a: [s.y], v.b: [s.x, s.y]}
  certainty: {v.a <- s.y: proven}

- id: contract-stub-procedure-is-altered
  about: T-SQL has no overloads, so ALTER replaces a stub whatever its parameters.
  dialect: tsql
  files:
    q.sql: |
      CREATE PROCEDURE p AS SELECT 1 AS stub
      GO
      ALTER PROCEDURE p (@k int) AS SELECT a FROM t WHERE k = @k
  columns: {p: [a]}

- id: contract-tests-prove-nothing-outside
  about: What a test alters stays in the tests, and a table that only a test defines proves no mistake.
  dialect: postgres
  files:
    schema.sql: CREATE TABLE t (a int);
    tests/setup.sql: ALTER TABLE t ADD COLUMN marker int; CREATE TABLE feed (id int);
    tests/check.sql: SELECT marker FROM t;
    v.sql: CREATE VIEW v AS SELECT * FROM t; CREATE VIEW w AS SELECT amount FROM feed;
  columns: {v: [a]}
  warnings: [unknown-column]

- id: contract-insert-exec-takes-every-result-set
  about: Whichever result set a procedure returns goes into the table, by position.
  dialect: tsql
  files:
    p.sql: CREATE PROCEDURE p @old bit AS IF @old = 1 SELECT a, b FROM archive ELSE SELECT c, d FROM recent
    load.sql: |
      CREATE TABLE total (x int, y int)
      INSERT INTO total EXEC p 1
  origins: {total.x: [archive.a, recent.c], total.y: [archive.b, recent.d]}
