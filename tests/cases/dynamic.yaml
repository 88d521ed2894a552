# --- Working the text out

- id: dynamic-name-in-a-variable-across-statements
  dialect: mysql
  files:
    a.sql: |
      SET @target = 'totals';
      CREATE TABLE src (a int, b int);
      SET @verb = CONCAT('INSERT INTO ', @target), @unrelated = 1;
      SET @text = CONCAT_WS(' ', @verb, '(n, m) SELECT a, ? FROM src');
      SET @floor = (SELECT MIN(b) FROM src);
      PREPARE s FROM @text;
      EXECUTE s USING @floor;
  direct: {totals.n: [src.a], totals.m: [src.b]}
  warnings: []

- id: dynamic-script-variables-and-named-markers
  dialect: bigquery
  files:
    a.sql: |
      DECLARE dataset STRING DEFAULT 'd';
      DECLARE top INT64;
      CREATE TABLE d.src (a INT64, b INT64);
      EXECUTE IMMEDIATE FORMAT("""SELECT MAX(b) FROM `%s.src`""", dataset) INTO top;
      EXECUTE IMMEDIATE REPLACE('CREATE TABLE d.dst AS SELECT a, @best AS best FROM DS.src', 'DS', dataset) USING top AS best;
  direct: {dst.a: [d.src.a], dst.best: [d.src.b]}
  warnings: []

- id: dynamic-one-branch-settles-two-names
  about: Variables that one IF sets go together, and those of two IFs combine.
  dialect: postgres
  files:
    a.sql: |
      CREATE PROCEDURE p(old bool, hot bool) LANGUAGE plpgsql AS $$
      DECLARE src text; dst text; col text := 'cold';
      BEGIN
        IF old THEN src := 's1'; dst := 'd1'; ELSE src := 's2'; dst := 'd2'; END IF;
        IF hot THEN col := 'warm'; END IF;
        EXECUTE format('INSERT INTO %2$I (n) SELECT %3$I FROM %1$I', src, dst, col);
      END $$;
  direct: {d1.n: [s1.cold, s1.warm], d2.n: [s2.cold, s2.warm]}
  warnings: []

- id: dynamic-optional-clauses-give-one-result
  dialect: tsql
  files:
    t.sql: CREATE TABLE src (a int, b int, c int, d int);
    p.sql: |
      CREATE PROC search @b int, @wide bit AS
      DECLARE @q nvarchar(max) = N'SELECT a' + CASE WHEN @wide = 1 THEN N', d' ELSE N'' END + N' FROM src WHERE 1 = 1';
      IF @b IS NOT NULL SET @q += N' AND b = @b';
      IF @b < 0 SELECT @q = @q + CHAR(10) + N'AND c = ''x''';
      EXEC sp_executesql @q, N'@b int', @b;
  columns: {search: [a, d]}
  only_rows: {search: [src.b, src.c]}
  absent: [search#2]
  warnings: []

- id: dynamic-arms-that-rule-each-other-out-are-no-mistake
  dialect: tsql
  files:
    t.sql: CREATE TABLE daily (day date); CREATE TABLE hourly (hour int); CREATE TABLE dst (n int);
    p.sql: |
      CREATE PROC p @fine bit AS
      DECLARE @q nvarchar(max) = 'INSERT dst SELECT t.' + IIF(@fine = 1, 'hour', 'day') + ' FROM ' + IIF(@fine = 0, 'daily', 'hourly') + ' t';
      EXEC (@q)
  direct: {dst.n: [daily.day, hourly.hour]}
  warnings: []

- id: dynamic-text-that-changes-in-a-loop
  dialect: postgres
  files:
    a.sql: |
      DO $$ DECLARE src text := 'first_'; part text; BEGIN
        LOOP EXECUTE 'INSERT INTO dst (m) SELECT a FROM ' || src; src := 'later'; END LOOP;
        FOREACH part IN ARRAY ARRAY['north', 'south'] LOOP
          EXECUTE 'INSERT INTO dst (n) SELECT a FROM sales_' || part;
        END LOOP;
      END $$;
  direct: {dst.m: [first_.a, later.a], dst.n: [sales_north.a, sales_south.a]}
  warnings: []

- id: dynamic-empty-first-value-is-no-table
  dialect: tsql
  files:
    a.sql: |
      CREATE PROC p @mode int AS
      DECLARE @t sysname = '';
      IF @mode = 1 SET @t = 'src';
      EXEC ('INSERT dst (n) SELECT a FROM ' + @t + ' s');
  direct: {dst.n: [src.a]}
  absent: [s]
  warnings: []

- id: dynamic-package-constant-and-variable
  about: A variable that another routine sets is not known.
  dialect: oracle
  files:
    a.sql: |
      CREATE PACKAGE BODY k IS
        fixed CONSTANT VARCHAR2(30) := 'src';
        chosen VARCHAR2(30) := 'src';
        PROCEDURE choose(name VARCHAR2) IS BEGIN chosen := name; END;
        PROCEDURE run IS BEGIN
          EXECUTE IMMEDIATE q'[INSERT INTO dst (m) SELECT a FROM ]' || fixed;
          EXECUTE IMMEDIATE 'INSERT INTO dst (n) SELECT a FROM ' || chosen;
        END;
      END;
  direct: {dst.m: [src.a], dst.n: ["${@chosen}.a"]}

- id: table-named-by-a-variable
  dialect: snowflake
  files:
    a.sql: |
      CREATE PROCEDURE p(old boolean) RETURNS int AS BEGIN
        LET name string := 'raw.current_';
        IF (old) THEN name := 'raw.archive'; END IF;
        INSERT INTO dst (n) SELECT a FROM IDENTIFIER(:name);
      END;
  direct: {dst.n: [raw.current_.a, raw.archive.a]}

- id: table-named-by-a-session-variable
  dialect: databricks
  files:
    a.sql: |
      DECLARE VARIABLE layer STRING DEFAULT 'silver';
      DECLARE VARIABLE name STRING;
      SET VAR name = layer || '.dst';
      CREATE TABLE IDENTIFIER(name) AS SELECT a FROM IDENTIFIER(layer || '.src');
  direct: {silver.dst.a: [silver.src.a]}

# --- Values

- id: dynamic-values-spliced-and-bound
  dialect: oracle
  files:
    a.sql: |
      CREATE TABLE src (a NUMBER, b NUMBER, c NUMBER); CREATE TABLE dst (l NUMBER, m NUMBER, n NUMBER);
      BEGIN FOR r IN (SELECT a, b, c FROM src) LOOP
        EXECUTE IMMEDIATE 'INSERT INTO dst VALUES (:x, ''' || r.a || ''', :x)' USING r.b, r.c + 1;
      END LOOP; END;
      /
  direct: {dst.l: [src.b], dst.m: [src.a], dst.n: [src.c]}
  warnings: []

- id: dynamic-output-parameter
  dialect: tsql
  files:
    a.sql: |
      CREATE TABLE src (a int, b int); CREATE TABLE dst (n int);
      DECLARE @top int, @floor int = (SELECT MIN(b) FROM src);
      EXEC sp_executesql N'SELECT @out = MAX(a) + @in FROM src', N'@in int, @out int OUTPUT', @floor, @out = @top OUTPUT;
      INSERT dst VALUES (@top);
  direct: {dst.n: [src.a, src.b]}

- id: dynamic-use-ends-with-its-text
  dialect: tsql
  files:
    a.sql: |
      DECLARE @db sysname = 'other';
      EXEC ('USE ' + @db + '; INSERT dst (m) SELECT a FROM src');
      INSERT dbo.later (n) SELECT b FROM dbo.src;
  direct: {other.dbo.dst.m: [other.dbo.src.a]}
  edges: {later.n <- src.b: {relation: dbo.src}}

# --- What is reported

- id: dynamic-mistake-is-found-where-it-is-written
  dialect: postgres
  files:
    a.sql: |
      CREATE TABLE src (amount int);
      CREATE PROCEDURE p(floor int) LANGUAGE plpgsql AS $$
      DECLARE list text := 'amonut';
      BEGIN EXECUTE format('SELECT %s FROM src WHERE amount > %L', list, floor); END $$;
  errors: [{code: unknown-column, text: amonut}]

- id: dynamic-hole-that-may-be-sql-silences-names
  dialect: postgres
  files:
    a.sql: |
      CREATE TABLE src (a int);
      CREATE PROCEDURE p(joins text, t text) LANGUAGE plpgsql AS $$ BEGIN
        EXECUTE 'INSERT INTO dst (n) SELECT label FROM src s ' || joins;
        EXECUTE 'SELECT orders.id FROM ' || t;
      END $$;
  warnings: []

- id: dynamic-upkeep-needs-no-warning
  dialect: tsql
  files:
    a.sql: |
      CREATE PROC p @n sysname, @how sysname AS
      EXEC ('ALTER INDEX ' + @n + ' ON ' + @n + ' ' + @how);
      EXEC ('GRANT ' + @how + ' ON ' + @n + ' TO app');
      EXEC ('DROP ' + @how + ' ' + @n);
      EXEC ('IF NOT EXISTS (SELECT 1 FROM sys.objects) CREATE QUEUE ' + @n);
  warnings: []

- id: dynamic-unknown-statement-is-reported
  dialect: tsql
  files:
    a.sql: |
      CREATE PROC p @text nvarchar(max) AS
      EXEC (@text);
      EXEC ('SET NOCOUNT ON ' + @text);
      EXEC ('CREATE ' + @text);
      INSERT dst (n) EXEC ('TRUNCATE TABLE t; ' + @text);
  warnings: [unanalysed, unanalysed, unanalysed, unanalysed]

- id: dynamic-too-many-texts-is-reported
  dialect: mysql
  files:
    a.sql: |
      SET @q = CONCAT('INSERT INTO dst (n) SELECT a FROM t', ELT(@k, '1', '2', '3', '4', '5', '6', '7', '8', '9',
        '10', '11', '12', '13', '14', '15', '16', '17'));
      PREPARE s FROM @q;
  columns: {t16: [a]}
  absent: [t17]
  warnings: [unanalysed]

# --- JavaScript

- id: javascript-builds-its-statements
  dialect: snowflake
  files:
    a.sql: |
      CREATE PROCEDURE p(DAY string, FULL boolean) RETURNS string LANGUAGE JAVASCRIPT AS $$
        // It's not run: DELETE everything
        const target = "mart.dst", quotes = /'/g;
        var text = `INSERT INTO ${target} (n) SELECT a FROM src`;
        if (!FULL) { text += " WHERE day = '" + DAY.replace(quotes, "") + "'"; }
        function run(sql) { return snowflake.createStatement({sqlText: sql}).execute(); }
        try { run(text); run('UPDATE ' + target + ' SET m = n'); } catch (e) { return "Insert failed: " + e; }
      $$;
  direct: {mart.dst.n: [src.a], mart.dst.m: [mart.dst.n]}
  only_rows: {mart.dst: [src.day]}
  warnings: []

- id: javascript-that-cannot-be-followed-is-reported
  dialect: snowflake
  files:
    a.sql: |
      CREATE PROCEDURE p() RETURNS string LANGUAGE JAVASCRIPT AS $$
        snowflake.execute({sqlText: parts("BEGIN; INSERT INTO", name(), "SELECT 1")});
      $$;
  warnings: [unanalysed]

- id: worksheet-before-a-block
  dialect: oracle
  files:
    sheet.sql: |
      select a from one

      begin
        insert into dst (n) select b from two;
      end;
  direct: {sheet.a: [one.a], dst.n: [two.b]}
  warnings: []

- id: dynamic-text-sees-no-variables
  dialect: mysql
  files:
    a.sql: |
      CREATE TABLE src (amount int); CREATE TABLE dst (n int);
      CREATE PROCEDURE p(amount int) BEGIN PREPARE s FROM 'INSERT INTO dst SELECT amount FROM src'; EXECUTE s; END;
  direct: {dst.n: [src.amount]}

- id: an-arm-that-returns-leaves-no-text
  dialect: tsql
  files:
    t.sql: &two CREATE TABLE s (a int, b int); CREATE TABLE t (x int, y int);
    q.sql: |
      CREATE PROC q @f int AS BEGIN
        DECLARE @sql nvarchar(max) = 'INSERT t (x) SELECT a FROM s';
        IF @f = 2 BEGIN SET @sql = 'INSERT s (a) SELECT y FROM t'; EXEC(@sql); RETURN; END;
        SET @sql += ' WHERE b = 1'; EXEC(@sql);
      END
  rows: {t: [s.b]}
  warnings: []

- id: a-loop-is-left-with-the-text-of-its-exit
  dialect: postgres
  files:
    t.sql: *two
    q.sql: |
      DO $$ DECLARE v text := 'INSERT INTO t (x) SELECT a FROM s'; BEGIN
        LOOP IF random() > .5 THEN v := v || ' WHERE b = 1'; EXIT; END IF; v := 'SELECT 1'; EXIT; END LOOP;
        EXECUTE v;
      END $$;
  rows: {t: [s.b]}

- id: replace-ignores-case-in-tsql
  dialect: tsql
  files:
    t.sql: *two
    q.sql: DECLARE @sql nvarchar(99) = 'INSERT t (x) SELECT COLNAME FROM s'; SET @sql = REPLACE(@sql, 'ColName', 'b'); EXEC(@sql);
  direct: {t.x: [s.b]}

- id: javascript-joins-lines-and-returns-messages
  dialect: snowflake
  files:
    t.sql: *two
    q.sql: |
      CREATE PROCEDURE p() RETURNS string LANGUAGE JAVASCRIPT AS $$
        var text = ["INSERT INTO t (x)", "SELECT b", "FROM s",].join("\n");
        try { snowflake.execute({sqlText: text}); } catch (e) { return "Insert into t failed: " + e.message; }
        if (locked) throw "Delete from t failed because of a lock";
        return "Create table done";
      $$;
  direct: {t.x: [s.b]}
  warnings: []
