# --- Arguments and outputs

- id: each-call-gets-back-its-own-arguments
  about: What a procedure writes comes from every call, and what it hands back only from that call.
  dialect: postgres
  files:
    p.sql: |
      CREATE PROCEDURE twice(given int, OUT doubled int) LANGUAGE plpgsql AS $$
      BEGIN INSERT INTO seen VALUES (given); doubled := given * 2; END $$;
    run.sql: |
      CREATE TABLE src (a int, b int); CREATE TABLE seen (n int); CREATE TABLE dst (a int, b int);
      DO $$ DECLARE r record; x int; y int; BEGIN
        SELECT a, b INTO r FROM src;
        CALL twice(r.a, x);
        CALL twice(doubled => y, given => r.b);
        INSERT INTO dst VALUES (x, y);
      END $$;
  direct: {seen.n: [src.a, src.b], dst.a: [src.a], dst.b: [src.b]}
  reads: {twice: []}
  warnings: []

- id: function-result-is-not-made-of-other-calls
  dialect: postgres
  files:
    a.sql: |
      CREATE TABLE src (a int, b int); CREATE TABLE rates (r int); CREATE TABLE asked (n int);
      CREATE FUNCTION scaled(n int) RETURNS int LANGUAGE plpgsql AS $$
      BEGIN INSERT INTO asked VALUES (n); RETURN n * (SELECT max(r) FROM rates); END $$;
      CREATE VIEW one AS SELECT scaled(a) AS v FROM src;
      CREATE VIEW two AS SELECT scaled(b) AS v FROM src WHERE a > 0;
  origins: {one.v: [src.a, rates.r], two.v: [src.b, rates.r], asked.n: [src.a, src.b]}
  only_rows: {asked: [src.a], scaled: []}

- id: table-function-passes-an-argument-to-one-column
  dialect: tsql
  files:
    a.sql: |
      CREATE TABLE src (a int, b int); CREATE TABLE rates (r int);
      GO
      CREATE FUNCTION dbo.priced (@n int) RETURNS TABLE AS RETURN SELECT @n * r AS price, r FROM rates;
      GO
      CREATE VIEW one AS SELECT p.price, p.r FROM src CROSS APPLY dbo.priced(a) p;
      GO
      CREATE VIEW two AS SELECT p.price FROM src CROSS APPLY dbo.priced(b) p;
  origins: {one.price: [src.a, rates.r], one.r: [rates.r], two.price: [src.b, rates.r]}

- id: output-and-return-value-of-exec
  dialect: tsql
  files:
    p.sql: CREATE PROC best @floor int, @top int OUTPUT AS SELECT @top = MAX(a) FROM src; RETURN @floor
    run.sql: |
      CREATE TABLE src (a int, b int, c int); CREATE TABLE dst (m int, n int);
      DECLARE @m int = (SELECT MAX(c) FROM src), @low int = (SELECT MIN(b) FROM src), @code int;
      EXEC @code = best @top = @m OUTPUT, @floor = @low;
      INSERT dst VALUES (@m, @code);
  direct: {dst.m: [src.a], dst.n: [src.b]}

- id: output-at-an-early-return
  dialect: oracle
  files:
    a.sql: |
      CREATE TABLE src (a NUMBER, b NUMBER, c NUMBER); CREATE TABLE dst (n NUMBER);
      CREATE PROCEDURE pick(n OUT NUMBER) IS BEGIN
        SELECT MAX(a) INTO n FROM src;
        IF n > 0 THEN RETURN; END IF;
        SELECT MAX(b) INTO n FROM src;
      END;
      /
      DECLARE m NUMBER; BEGIN SELECT MAX(c) INTO m FROM src; pick(m); INSERT INTO dst VALUES (m); END;
      /
  direct: {dst.n: [src.a, src.b]}

- id: output-into-a-session-variable
  dialect: mysql
  files:
    a.sql: |
      CREATE TABLE src (a int); CREATE TABLE dst (n int);
      CREATE PROCEDURE best(OUT n int) SELECT MAX(a) INTO n FROM src;
      CALL best(@top);
      INSERT INTO dst VALUES (@top);
  direct: {dst.n: [src.a]}

- id: result-of-a-called-procedure
  dialect: snowflake
  files:
    a.sql: |
      CREATE TABLE src (a int); CREATE TABLE dst (m int, n int);
      CREATE PROCEDURE best() RETURNS int AS BEGIN RETURN (SELECT MAX(a) FROM src); END;
      DECLARE m int; n int; BEGIN
        CALL best() INTO :m;
        n := (CALL best());
        INSERT INTO dst VALUES (:m, :n);
      END;
  direct: {dst.m: [src.a], dst.n: [src.a]}

- id: overloads-are-told-by-their-arguments
  dialect: oracle
  files:
    a.sql: |
      CREATE TABLE src (a NUMBER, b NUMBER); CREATE TABLE short (n NUMBER); CREATE TABLE wide (n NUMBER);
      CREATE PACKAGE BODY k IS
        PROCEDURE put(n NUMBER) IS BEGIN INSERT INTO short VALUES (n); END;
        PROCEDURE put(n NUMBER, m NUMBER) IS BEGIN INSERT INTO wide VALUES (n); END;
      END;
      /
      BEGIN FOR r IN (SELECT a, b FROM src) LOOP k.put(r.a); k.put(r.b, 1); END LOOP; END;
      /
  direct: {short.n: [src.a], wide.n: [src.b]}

- id: procedure-that-calls-itself
  dialect: postgres
  files:
    a.sql: |
      CREATE TABLE src (a int, b int); CREATE TABLE dst (n int);
      CREATE PROCEDURE turn(x int, y int, INOUT o int) LANGUAGE plpgsql AS $$
      BEGIN IF x > y THEN CALL turn(y, x, o); ELSE o := x; END IF; END $$;
      DO $$ DECLARE r record; n int; BEGIN
        SELECT a, b INTO r FROM src; CALL turn(r.a, r.b, n); INSERT INTO dst VALUES (n);
      END $$;
  direct: {dst.n: [src.a, src.b]}

- id: row-of-a-trigger-as-an-argument
  dialect: postgres
  files:
    a.sql: |
      CREATE TABLE src (a int, b int); CREATE TABLE dst (n int);
      CREATE PROCEDURE keep(item src) LANGUAGE plpgsql AS $$ BEGIN INSERT INTO dst VALUES (item.b); END $$;
      CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN CALL keep(NEW); RETURN NEW; END $$;
      CREATE TRIGGER g AFTER INSERT ON src FOR EACH ROW EXECUTE FUNCTION fire();
  direct: {dst.n: [src.b]}

- id: table-parameter-passed-on
  dialect: tsql
  files:
    types.sql: CREATE TABLE src (a int, b int); CREATE TABLE dst (m int, n int); CREATE TYPE pairs AS TABLE (x int, y int);
    inner.sql: CREATE PROC put @rows pairs READONLY AS INSERT dst SELECT y, x FROM @rows
    outer.sql: CREATE PROC relay @given pairs READONLY AS EXEC put @rows = @given
    run.sql: DECLARE @t pairs; INSERT @t SELECT a, b FROM src; EXEC relay @t;
  origins: {dst.m: [src.b], dst.n: [src.a]}
  warnings: []

- id: loop-decides-how-often-a-call-writes
  dialect: tsql
  files:
    p.sql: CREATE PROC tick AS INSERT ticks VALUES (1)
    run.sql: |
      CREATE TABLE src (a int, b int); CREATE TABLE ticks (n int);
      DECLARE @a int; DECLARE c CURSOR FOR SELECT a FROM src WHERE b > 0;
      OPEN c; FETCH c INTO @a;
      WHILE @@FETCH_STATUS = 0 BEGIN EXEC tick; FETCH c INTO @a; END
  only_rows: {ticks: [src.b]}

- id: anonymous-procedure
  dialect: snowflake
  files:
    a.sql: |
      CREATE TABLE src (a int); CREATE TABLE dst (n int);
      WITH once AS PROCEDURE (step int) RETURNS int LANGUAGE SQL
      AS $$ BEGIN INSERT INTO dst SELECT a + :step FROM src; END; $$ CALL once(1);
  direct: {dst.n: [src.a]}
  warnings: []

# --- What routines share

- id: variables-of-a-specification
  about: The body, and other packages, see them. An assignment hides other routines' until a call is made.
  dialect: oracle
  files:
    tables.sql: CREATE TABLE src (a NUMBER, b NUMBER, c NUMBER); CREATE TABLE dst (l NUMBER, m NUMBER, n NUMBER, o NUMBER);
    k.pks: CREATE PACKAGE k IS level_ NUMBER; END;
    k.pkb: |
      CREATE PACKAGE BODY k IS
        PROCEDURE init IS BEGIN SELECT MAX(a) INTO level_ FROM src; END;
        PROCEDURE show IS BEGIN INSERT INTO dst (l) VALUES (level_); END;
        PROCEDURE own IS BEGIN
          SELECT MAX(b) INTO level_ FROM src;
          INSERT INTO dst (m) VALUES (level_);
          init;
          INSERT INTO dst (n) VALUES (level_);
        END;
      END;
    other.sql: BEGIN SELECT MAX(c) INTO k.level_ FROM src; INSERT INTO dst (o) VALUES (k.level_); END;
  direct: {dst.l: [src.a, src.b, src.c], dst.m: [src.b], dst.n: [src.a, src.b, src.c], dst.o: [src.a, src.b, src.c]}

- id: nested-procedure-sets-an-outer-variable
  dialect: oracle
  files:
    a.sql: |
      CREATE TABLE src (a NUMBER); CREATE TABLE dst (n NUMBER);
      DECLARE
        n NUMBER;
        PROCEDURE fill IS BEGIN SELECT MAX(a) INTO n FROM src; END;
      BEGIN fill; INSERT INTO dst VALUES (n); END;
      /
  direct: {dst.n: [src.a]}

- id: inner-variable-hides-only-within-its-block
  dialect: mysql
  files:
    a.sql: |
      CREATE TABLE src (a int, b int); CREATE TABLE dst (m int, n int);
      CREATE PROCEDURE p() BEGIN
        DECLARE v int;
        SELECT MAX(a) INTO v FROM src;
        BEGIN DECLARE v int; SELECT MAX(b) INTO v FROM src; INSERT INTO dst (m) VALUES (v); END;
        INSERT INTO dst (n) VALUES (v);
      END;
  direct: {dst.m: [src.b], dst.n: [src.a]}

- id: record-of-a-loop-hides-only-within-it
  dialect: oracle
  files:
    a.sql: |
      CREATE TABLE one (a NUMBER); CREATE TABLE two (a NUMBER); CREATE TABLE dst (m NUMBER, n NUMBER);
      BEGIN
        FOR r IN (SELECT a FROM one) LOOP
          FOR r IN (SELECT a FROM two) LOOP INSERT INTO dst (m) VALUES (r.a); END LOOP;
          INSERT INTO dst (n) VALUES (r.a);
        END LOOP;
      END;
      /
  direct: {dst.m: [two.a], dst.n: [one.a]}

- id: temporary-table-of-a-caller
  about: It is seen at any depth of calls, and by no other procedure.
  dialect: tsql
  files:
    tables.sql: CREATE TABLE src (a int); CREATE TABLE dst (m int, n int);
    top.sql: "CREATE PROC top_ AS SELECT a AS kept INTO #work FROM src; EXEC middle"
    middle.sql: CREATE PROC middle AS EXEC bottom
    bottom.sql: "CREATE PROC bottom AS INSERT dst (m) SELECT kept FROM #work; SELECT lost FROM #work"
    apart.sql: "CREATE PROC apart AS INSERT dst (n) SELECT kept FROM #work"
  origins: {dst.m: [src.a], dst.n: ["#work.kept"]}
  warnings: [unknown-column]

# --- Records

- id: records-go-by-position
  dialect: oracle
  files:
    a.sql: |
      CREATE TABLE src (a NUMBER, b NUMBER, c NUMBER); CREATE TABLE dst (b NUMBER, a NUMBER);
      CREATE TABLE upd (b NUMBER, a NUMBER); CREATE TABLE bulk_ (b NUMBER, a NUMBER);
      DECLARE
        TYPE pair IS RECORD (x NUMBER, y NUMBER);
        TYPE pairs IS TABLE OF pair;
        CURSOR c IS SELECT a, b FROM src;
        one pair; other dst%ROWTYPE; many pairs;
      BEGIN
        OPEN c; FETCH c INTO one;
        SELECT MAX(c) INTO other.a FROM src;
        other.b := one.y;
        INSERT INTO dst VALUES other;
        UPDATE upd SET ROW = one;
        SELECT c, a BULK COLLECT INTO many FROM src;
        FORALL i IN 1 .. many.COUNT INSERT INTO bulk_ VALUES many(i);
      END;
      /
  direct: {dst.b: [src.b], dst.a: [src.c], upd.b: [src.a], upd.a: [src.b], bulk_.b: [src.c], bulk_.a: [src.a]}
  certainty: {upd.b <- src.a: proven}

- id: record-of-an-undefined-table-goes-by-name
  dialect: oracle
  files:
    a.sql: |
      CREATE TABLE dst (b NUMBER, a NUMBER);
      BEGIN FOR r IN (SELECT * FROM src) LOOP INSERT INTO dst VALUES r; END LOOP; END;
      /
  direct: {dst.b: [src.b]}
  certainty: {dst.b <- src.b: inferred}

- id: pipelined-function-of-a-package
  dialect: oracle
  files:
    k.pks: |
      CREATE PACKAGE k IS
        TYPE pair IS RECORD (x NUMBER, y NUMBER);
        TYPE pairs IS TABLE OF pair;
        FUNCTION all_pairs RETURN pairs PIPELINED;
      END;
    k.pkb: |
      CREATE PACKAGE BODY k IS
        FUNCTION all_pairs RETURN pairs PIPELINED IS BEGIN
          FOR r IN (SELECT b, a FROM src) LOOP PIPE ROW (r); END LOOP;
        END;
      END;
    v.sql: CREATE TABLE src (a NUMBER, b NUMBER); CREATE VIEW v AS SELECT x, y FROM TABLE(k.all_pairs());
  origins: {v.x: [src.b], v.y: [src.a]}
  warnings: []

- id: pipelined-objects
  dialect: oracle
  files:
    a.sql: |
      CREATE TABLE src (a NUMBER, b NUMBER);
      CREATE TYPE pair AS OBJECT (x NUMBER, y NUMBER);
      /
      CREATE TYPE pairs AS TABLE OF pair;
      /
      CREATE FUNCTION f RETURN pairs PIPELINED IS
      BEGIN FOR r IN (SELECT a, b FROM src) LOOP PIPE ROW (pair(r.b, r.a + 1)); END LOOP; END;
      /
      CREATE FUNCTION g RETURN unknown_rows PIPELINED IS
      BEGIN FOR r IN (SELECT a, b FROM src) LOOP PIPE ROW (unknown_row(r.b, r.a)); END LOOP; END;
      /
      CREATE VIEW v AS SELECT * FROM TABLE(f());
      CREATE VIEW w AS SELECT z FROM TABLE(g());
  origins: {v.x: [src.b], v.y: [src.a], w.z: [src.a, src.b]}
  absent: [unknown_rows]

- id: parameters-by-number
  dialect: postgres
  files:
    a.sql: |
      CREATE TABLE s (a int, b int); CREATE TABLE t (c1 int, c2 int, c3 int, c4 int, c5 int, c6 int, c7 int, c8 int);
      CREATE FUNCTION named(k int, m int) RETURNS void LANGUAGE sql AS $$ INSERT INTO t (c1, c2) VALUES ($1, $2) $$;
      CREATE FUNCTION unnamed(double precision, double precision) RETURNS void LANGUAGE plpgsql AS $$
      DECLARE m ALIAS FOR $2;
      BEGIN
        INSERT INTO t (c3, c4) VALUES ($1, m);
        EXECUTE 'INSERT INTO t (c5) VALUES ($1)' USING $2;
      END $$;
      CREATE FUNCTION hidden(k int, m int) RETURNS void LANGUAGE plpgsql AS $$
      DECLARE k int := $2; BEGIN INSERT INTO t (c6, c7) VALUES ($1, k); END $$;
      CREATE FUNCTION inputs(OUT o int, int, int) LANGUAGE sql AS $$ INSERT INTO t (c8) VALUES ($2); SELECT 1 $$;
      SELECT named(a, b), unnamed(a, b), hidden(a, b), inputs(a, b) FROM s;
  direct: {t.c1: [s.a], t.c2: [s.b], t.c3: [s.a], t.c4: [s.b], t.c5: [s.b], t.c6: [s.a], t.c7: [s.b], t.c8: [s.b]}

- id: outputs-by-number
  dialect: postgres
  files:
    a.sql: |
      CREATE TABLE s (a int, b int); CREATE TABLE t (x int, y int);
      CREATE PROCEDURE p(INOUT int, INOUT int) LANGUAGE plpgsql AS $$
      DECLARE r ALIAS FOR $2; BEGIN $1 := (SELECT a FROM s); SELECT b INTO r FROM s; END $$;
      DO $$ DECLARE u int; w int; BEGIN CALL p(u, w); INSERT INTO t VALUES (u, w); END $$;
  direct: {t.x: [s.a], t.y: [s.b]}

- id: variadic-parameter-takes-all-further-arguments
  dialect: postgres
  files:
    a.sql: |
      CREATE TABLE s (a int, b int, c int); CREATE TABLE t (x int, y int);
      CREATE FUNCTION f(k int, VARIADIC v int[]) RETURNS void LANGUAGE sql AS $$ INSERT INTO t SELECT k, unnest(v) $$;
      SELECT f(a, b, c) FROM s;
  direct: {t.x: [s.a], t.y: [s.b, s.c]}

- id: pipelined-function-without-brackets
  dialect: oracle
  files:
    a.sql: |
      CREATE TABLE s (a NUMBER, b NUMBER); CREATE TABLE t (x NUMBER, y NUMBER);
      CREATE TYPE pair AS OBJECT (i NUMBER, j NUMBER);
      /
      CREATE TYPE pairs AS TABLE OF pair;
      /
      CREATE FUNCTION f RETURN pairs PIPELINED IS
      BEGIN FOR r IN (SELECT a, b FROM s) LOOP PIPE ROW (pair(r.b, r.a)); END LOOP; END;
      /
      CREATE PACKAGE BODY k AS
        FUNCTION g RETURN pairs PIPELINED IS
        BEGIN FOR r IN (SELECT a, b FROM s) LOOP PIPE ROW (pair(r.a, r.b)); END LOOP; END;
      END;
      /
      INSERT INTO t SELECT i, j FROM TABLE(f);
      CREATE VIEW v AS SELECT p.i FROM TABLE(k.g) p;
      CREATE TABLE nested (f pairs);
      CREATE VIEW w AS SELECT p.i FROM nested, TABLE(f) p;
  origins: {t.x: [s.b], t.y: [s.a], v.i: [s.a], w.i: [nested.f]}

- id: record-argument-by-position
  dialect: oracle
  files:
    a.sql: |
      CREATE TABLE s (a NUMBER, b NUMBER); CREATE TABLE u (m NUMBER, n NUMBER);
      CREATE TABLE t (x NUMBER, y NUMBER, z NUMBER);
      CREATE PROCEDURE g(r IN s%ROWTYPE) IS BEGIN INSERT INTO t (x, y) VALUES (r.b, r.a); END;
      /
      CREATE PROCEDURE h(r IN undefined%ROWTYPE) IS BEGIN INSERT INTO t (z) VALUES (r.b); END;
      /
      BEGIN FOR z IN (SELECT m, n FROM u) LOOP g(z); h(z); END LOOP; END;
      /
  direct: {t.x: [u.n], t.y: [u.m], t.z: [u.m, u.n]}
  certainty: {t.x <- u.n: proven, t.z <- u.m: ambiguous}

- id: ref-cursors-handed-back
  dialect: oracle
  files:
    tables.sql: |
      CREATE TABLE s (a NUMBER, b NUMBER, live NUMBER);
      CREATE TABLE t (x NUMBER, y NUMBER); CREATE TABLE t2 (x NUMBER, y NUMBER);
    routines.sql: |
      CREATE PROCEDURE g(c OUT SYS_REFCURSOR) IS BEGIN OPEN c FOR SELECT b, a FROM s WHERE live = 1; END;
      /
      CREATE FUNCTION h RETURN k.any_cursor IS c k.any_cursor; BEGIN OPEN c FOR 'SELECT a, b FROM s'; RETURN c; END;
      /
      CREATE FUNCTION outer_h RETURN SYS_REFCURSOR IS BEGIN RETURN h(); END;
      /
    load.sql: |
      DECLARE c SYS_REFCURSOR; d SYS_REFCURSOR; u NUMBER; w NUMBER;
      BEGIN
        g(c); FETCH c INTO u, w; INSERT INTO t VALUES (u, w);
        d := outer_h(); FETCH d INTO u, w; INSERT INTO t2 VALUES (u, w);
      END;
      /
  columns: {g: [b, a]}
  direct: {t.x: [s.b], t.y: [s.a], t2.x: [s.a], t2.y: [s.b]}
  rows: {t: [s.live]}

- id: session-variable-across-calls
  dialect: mysql
  files:
    tables.sql: CREATE TABLE s (a int, b int); CREATE TABLE t (w int, x int, y int, z int);
    p.sql: CREATE PROCEDURE p() BEGIN SELECT b INTO @g FROM s; INSERT INTO t (w) VALUES (@h); END;
    q.sql: CREATE PROCEDURE q() BEGIN CALL p(); INSERT INTO t (x) VALUES (@g); END;
    run.sql: |
      SELECT a INTO @h FROM s;
      SET @g = 0;
      INSERT INTO t (y) VALUES (@g);
      CALL p();
      INSERT INTO t (z) VALUES (@g);
  direct: {t.w: [s.a], t.x: [s.b], t.y: [], t.z: [s.b]}
  certainty: {t.x <- s.b: inferred}

# --- Writes through views

- id: write-through-a-synonym-and-two-views
  dialect: tsql
  files:
    tables.sql: CREATE TABLE src (a int, b int); CREATE TABLE base (x int, y int);
    lower.sql: CREATE VIEW lower_ AS SELECT y AS second, x AS first, x + y AS total FROM base
    upper.sql: CREATE VIEW upper_ AS SELECT * FROM lower_ WHERE total > 0
    other.sql: CREATE SYNONYM other FOR upper_
    load.sql: |
      INSERT other (second) SELECT a FROM src;
      DELETE other WHERE EXISTS (SELECT 1 FROM src WHERE b = 1);
  direct: {base.y: [src.a], base.x: [], other.second: [upper_.second]}
  only_rows: {base: [src.b]}

- id: trigger-on-a-view-takes-the-write
  dialect: tsql
  files:
    tables.sql: CREATE TABLE src (a int); CREATE TABLE base (x int); CREATE TABLE queue (x int);
    v.sql: CREATE VIEW v AS SELECT x FROM base
    g.sql: CREATE TRIGGER g ON v INSTEAD OF INSERT AS INSERT queue SELECT x FROM inserted
    load.sql: INSERT v SELECT a FROM src
  direct: {base.x: [], v.x: [base.x, src.a]}
