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
