# SQL in Python programs and notebooks.

- id: python-strings-of-every-spelling
  dialect: postgres
  files:
    t.sql: &tables CREATE TABLE parts (id int, label text, weight int); CREATE TABLE sums (a int, b int, c int, d int, e int);
    job.py: |
      import textwrap
      TABLE, NAMES = "ignored", {"source": "parts"}
      SOURCE = NAMES["source"]

      def run(db, n):
          db.execute("INSERT INTO sums (a) "  # a "comment"
                     r'SELECT id FROM ' + SOURCE)
          db.execute("INSERT INTO {} (b) SELECT {column} FROM {t}".format("sums", column="weight", t=SOURCE))
          db.execute("INSERT INTO sums (c) SELECT %s FROM parts WHERE id > %d" % ("id", n))
          db.execute(textwrap.dedent(f"""\
              INSERT INTO sums (d) SELECT {", ".join(["weight"])} FROM {LATER} WHERE label <> 'é{{x}}{n!r:>{n}}'""").strip())
          db.execute("INSERT INTO sums (e) SELECT \x69d FROM NAME".replace("NAME", SOURCE))

      LATER = "parts"
  direct: {sums.a: [parts.id], sums.b: [parts.weight], sums.c: [parts.id], sums.d: [parts.weight], sums.e: [parts.id]}
  warnings: []

- id: python-markers-of-drivers
  dialect: postgres
  files:
    t.sql: *tables
    job.py: |
      db.execute("SELECT id FROM parts WHERE id IN %s AND label LIKE %s AND weight %% 2 = 0 LIMIT %s", values)
      db.execute("SELECT id FROM parts WHERE id = ? AND label = :label AND weight = ANY($1)", values)
      db.execute("SELECT id FROM parts WHERE id = ANY(array[:id]) AND id IN :ids AND weight = %(weight)s::int", values)
      execute_values(cursor, "INSERT INTO parts (id, label) VALUES %s", rows)
      execute_values(cursor, "UPDATE parts SET label = v.l FROM (VALUES %s) AS v (i, l) WHERE id = v.i", rows)
      db.execute_values("SELECT i FROM parts, (VALUES ?) AS v (i, l)", rows)
      db.execute(f"INSERT INTO parts (id, label, weight) VALUES ({marks})", row)
      db.execute(f"INSERT INTO parts ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})", row)
      db.execute(f"SELECT {columns} FROM parts {where} ORDER BY {order}")
  warnings: []

- id: python-typos-after-escapes-and-accents
  dialect: postgres
  files:
    t.sql: *tables
    job.py: |
      größe = db.execute("SELECT 'é\u00e9',\n\t\"id\", lable FROM parts")
      class Store:
          TABLE = "parts"
          def heavy(self):
              return self.db.execute(text(f"SELECT wieght FROM {self.TABLE}"))
  errors: [{code: unknown-column, file: job.py, text: lable}, {code: unknown-column, file: job.py, text: wieght}]

- id: python-text-that-grows
  dialect: postgres
  files:
    t.sql: *tables
    job.py: |
      def load(db, heavy, names):
          sql = "INSERT INTO sums (a) SELECT p.id FROM parts p"
          if heavy:
              sql += " WHERE weight > 9"
          db.execute(sql)
          wide = "INSERT INTO sums (b, c, d) SELECT id"
          for name in ["id", "weight"]:
              wide += ", " + name
          db.execute(wide + " FROM parts")
          broken = "SELECT id FROM parts WHERE "
          db.execute(broken + " AND ".join(names))
  direct: {sums.a: [parts.id]}
  rows: {sums: [parts.weight]}
  warnings: []

- id: python-variable-that-changes-is-a-placeholder
  dialect: postgres
  files:
    t.sql: *tables
    job.py: |
      TABLE = "parts"
      def choose(name):
          global TABLE
          TABLE = name
      def read(db):
          db.execute(f"SELECT other FROM {TABLE}")
      def shadowed(db, SOURCE):
          db.execute(f"SELECT other FROM {SOURCE}")
      SOURCE = "parts"
  warnings: []

- id: python-prose-is-no-sql
  files:
    t.sql: *tables
    ui.py: |
      """SELECT nothing FROM parts"""
      title = "Select file from list"
      hint = "select a row from the table"
      button = "Delete from cart"
      log.info("INSERT INTO parts (oops) VALUES (1)")
      raise ValueError("CREATE TABLE failed_one (x int)")
  absent: [ui, list, the, cart, failed_one]
  warnings: []

- id: python-text-that-is-not-run-here-is-doubted
  dialect: postgres
  files:
    t.sql: *tables
    queries.py: |
      HEAVY = "SELECT wieght FROM parts"
      HALF = "SELECT id, FROM parts WHERE"
  warnings: [unknown-column]

- id: python-broken-text-that-is-run
  dialect: postgres
  files:
    q.py: db.execute("SELECT (id FROM parts")
  errors: [{code: syntax, file: q.py}]

- id: python-may-use-another-database
  dialect: postgres
  files:
    t.sql: CREATE TABLE parts (id int); CREATE TABLE stock.shelves (id int);
    cache.py: |
      import sqlite3
      db.execute("SELECT cached_at FROM parts")
    other.py: db.execute("SELECT height FROM shelves")

- id: python-query-is-no-table
  about: Its file's name does not make it one that SQL can read.
  dialect: postgres
  files:
    parts.py: db.execute("SELECT id FROM stock")
    v.sql: CREATE VIEW v AS SELECT label FROM parts
  origins: {v.label: [parts.label]}
  warnings: []

- id: python-function-may-not-run
  dialect: postgres
  files:
    t.sql: *tables
    tools.py: |
      def undo(db):
          db.execute("ALTER TABLE parts DROP COLUMN label")
      def labels(db):
          return db.execute("SELECT label FROM parts")
      def tidy(db):
          db.execute("ALTER TABLE parts RENAME weight TO mass; DROP TABLE sums")
    v.sql: CREATE VIEW v AS SELECT * FROM parts; CREATE VIEW w AS SELECT * FROM sums
  columns: {v: [id, label, weight, mass], w: [a, b, c, d, e]}

- id: airflow-params-serve-a-file
  dialect: postgres
  files:
    t.sql: *tables
    dags/weights.py: |
      from airflow import DAG
      with DAG("weights", params={"source": "parts"}):
          SQLExecuteQueryOperator(task_id="one", sql="sql/load.sql", params={"target": "totals"})
          SQLExecuteQueryOperator(task_id="two", sql=["INSERT INTO {{ params.source }} (id) SELECT a FROM sums"])
    dags/sql/load.sql: INSERT INTO {{ params.target }} (n) SELECT SUM(weight) FROM {{ params.source }}
  direct: {totals.n: [parts.weight], parts.id: [sums.a]}

- id: spark-results-go-to-tables
  files:
    t.sql: CREATE TABLE db.parts (id int, weight int) USING delta; CREATE TABLE db.log (n int, w int) USING delta;
    job.py: |
      rows = spark.sql("SELECT id, weight AS w FROM db.parts").cache()
      rows.write.insertInto("db.log")
      rows.write.format("delta").mode("append").saveAsTable("db.more")
      rows.withColumn("extra", lit(1)).createOrReplaceTempView("wider")
      spark.sql("CREATE TABLE db.extras AS SELECT extra FROM wider")
      rows.select("w").write.option("mergeSchema", "true").saveAsTable("db.parts")
      spark.sql("SELECT added FROM db.parts")
  direct: {db.log.n: [db.parts.id], db.more.w: [db.parts.weight]}
  warnings: []

- id: databricks-cells-share-constants-and-views
  files:
    silver.py: |
      # Databricks notebook source
      TARGET = "silver.heavy"

      # COMMAND ----------

      # MAGIC %md
      # MAGIC SELECT nothing FROM prose

      # COMMAND ----------

      # DBTITLE 1,Heavy parts
      # MAGIC %sql CREATE TEMP VIEW heavy_parts AS
      # MAGIC
      # MAGIC SELECT id FROM bronze.parts WHERE weight > 9

      # COMMAND ----------

      print "this cell is broken"

      # COMMAND ----------

      spark.sql(f"CREATE TABLE {TARGET} AS SELECT id FROM heavy_parts")
  origins: {silver.heavy.id: [bronze.parts.id]}
  absent: [prose]
  warnings: []

- id: jupyter-magics
  dialect: postgres
  files:
    t.sql: *tables
    look.ipynb: |
      {"nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}, "cells": [
       {"cell_type": "raw", "metadata": {}, "source": "SELECT nothing FROM prose"},
       {"cell_type": "code", "metadata": {}, "outputs": [{"text": ["SELECT nothing FROM prose"]}],
        "source": ["%load_ext sql\n", "%sql postgresql://localhost/shop\n", "n = %sql INSERT INTO sums (a) SELECT id FROM parts\n",
                   "if n:\n", "    !echo \u00e9\n", "db.execute(\"INSERT INTO sums (b) SELECT \\\"weight\\\" FROM parts\")"]},
       {"cell_type": "code", "metadata": {}, "source": "%%sql rows <<\nINSERT INTO sums (c) SELECT id FROM parts"},
       {"cell_type": "code", "metadata": {}, "source": "%%bash\necho 'SELECT nothing FROM prose'"},
       {"cell_type": "code", "metadata": {"vscode": {"languageId": "sql"}}, "source": ["SELECT\n", "  lable FROM parts"]}]}
  direct: {sums.a: [parts.id], sums.b: [parts.weight], sums.c: [parts.id]}
  absent: [prose]
  errors: [{code: unknown-column, file: look.ipynb, text: lable}]

- id: a-kind-is-switched-off
  files:
    headwater.toml: "[read]\npython = false"
    t.sql: *tables
    job.py: db.execute("CREATE TABLE copies AS SELECT nothing FROM parts")
  absent: [copies]

- id: files-that-are-not-valid-cost-only-themselves
  files:
    t.sql: *tables
    old.py: print "SELECT nothing FROM parts"
    cut.ipynb: '{"cells": [{"cell_type": "code", "source": "%%sql\nSELECT nothing FROM parts'
    odd.ipynb: '{"cells": [1, {"cell_type": "code", "source": [null, 2]}], "metadata": []}'
    good.py: db.execute("INSERT INTO sums (a) SELECT id FROM parts")
  direct: {sums.a: [parts.id]}
  warnings: []

- id: python-functions-make-one-table-in-turn
  about: Either may be the one that runs. The end of the text closes a comment in SQLite.
  files:
    trials.py: |
      import sqlite3
      def one(db):
          db.execute("CREATE TABLE t (a, b)")
          db.execute("CREATE TRIGGER copy AFTER INSERT ON t BEGIN UPDATE t SET b = new.a; END; /* Keeps b.")
      def two(db):
          db.execute("CREATE TABLE t (c)")
  warnings: []

- id: a-file-of-sql-defines-a-table-before-a-program-does
  dialect: postgres
  files:
    schema/t.sql: *tables
    app/scratch.py: db.execute("CREATE TABLE parts (id int)")
    app/v.sql: CREATE VIEW v AS SELECT label FROM parts
  certainty: {v.label <- parts.label: proven}
  warnings: []

- id: alembic-revisions
  dialect: postgres
  files:
    t.sql: *tables
    alembic/versions/a3f2_tier.py: |
      def upgrade():
          op.add_column("parts", sa.Column("tier", sa.Text))
          op.execute("UPDATE parts SET tier = label")
          op.execute("ALTER TABLE parts ADD COLUMN size int")
          with op.batch_alter_table("sums") as batch:
              batch.add_column(sa.Column("f", sa.Integer))
      def downgrade():
          op.execute("ALTER TABLE parts DROP COLUMN size")
    app.py: db.execute("SELECT tier, size, f FROM parts, sums")
  columns: {parts: [id, label, weight, tier, size]}
  direct: {parts.tier: [parts.label]}
  warnings: []

- id: python-runs-in-another-order-than-it-is-written
  dialect: postgres
  files:
    t.sql: *tables
    app.py: |
      def tiers(db):
          return db.execute("SELECT tier FROM parts")
      try:
          db.execute("SELECT size FROM parts LIMIT 1")
      except OperationalError:
          db.execute("ALTER TABLE parts ADD COLUMN size int, ADD COLUMN tier text")
    wide.py: |
      for name, type in columns:
          db.execute(f"ALTER TABLE sums ADD COLUMN {name} {type}")
      db.execute("SELECT z FROM sums")
  warnings: []

- id: python-composed-and-escaped-sql
  dialect: postgres
  files:
    t.sql: CREATE TABLE users ("userId" int); CREATE TABLE ids (n int, m int)
    app.py: |
      db.execute(sql.SQL("INSERT INTO ids (n) SELECT {} FROM users").format(sql.Identifier("userId")))
      db.execute(text(r"INSERT INTO ids (m) SELECT n + :step\:\:int FROM ids"))
      db.execute(f"SELECT {alias}.n FROM ids")
  direct: {ids.n: [users.userId], ids.m: [ids.n]}
  warnings: []

- id: python-other-query-languages
  files:
    t.sql: *tables
    app.py: |
      sf.query("SELECT Id, Account.Name FROM Contact")
      st.text("select one (or more) from list")
      session.run("MERGE (a:Person {name: $name})")
      graph.query("SELECT ?s WHERE { ?s ?p ?o }")
      agent.run("select best label from parts by rating")
  warnings: []

- id: python-query-after-a-hash-comment
  dialect: bigquery
  files:
    app.py: client.query("#standardSQL\nCREATE TABLE d.copy AS SELECT id FROM d.parts")
  direct: {d.copy.id: [d.parts.id]}

- id: frames-widen-and-hide-tables
  files:
    t.sql: CREATE TABLE db.parts (id int); CREATE TABLE people (id int)
    job.py: |
      spark.sql("SELECT 1 AS id, 2 AS extra").write.option("mergeSchema", "true").mode("append").saveAsTable("db.parts")
      spark.sql("SELECT id, extra FROM db.parts").createOrReplaceGlobalTempView("shared")
      spark.sql("CREATE TABLE db.ids AS SELECT id FROM global_temp.shared")
    local.py: |
      con.register("people", frame)
      con.execute("SELECT age FROM people")
  direct: {db.ids.id: [shared.id], shared.id: [db.parts.id]}
  warnings: []

- id: python-tests-show-the-table-that-a-program-meets
  dialect: postgres
  files:
    t.sql: *tables
    app.py: db.execute("SELECT id, tier FROM parts")
    tests/test_app.py: db.execute("CREATE TABLE parts (id int, tier text)")
  warnings: []
