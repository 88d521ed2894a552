# Dataform projects.

- id: dataform-ref-in-every-form
  about: A name, a schema and a name, an object and a list each pick one of two declarations.
  files:
    workflow_settings.yaml: &settings "defaultProject: p\ndefaultDataset: mart\nvars: {zone: eu}\n"
    definitions/sources.js: |
      const name = 'visits'
      declare({schema: "web_" + dataform.projectConfig.vars.zone, name})
      declare({database: `other`, schema: "app", name, /* a comment */ });
    definitions/all.sqlx: |
      config { type: "view" }
      SELECT a FROM ${ref("web_eu", "visits")}
      UNION ALL SELECT b FROM ${ref({schema: "app", name: "visits"})}
      UNION ALL SELECT c FROM ${ctx.resolve(["other", "app", "visits"])}
  direct: {p.mart.all.a: [p.web_eu.visits.a, other.app.visits.b, other.app.visits.c]}
  warnings: []

- id: dataform-prefix-and-suffixes
  about: They change what the project builds, and no declaration.
  files:
    workflow_settings.yaml: "defaultProject: p\ndefaultDataset: mart\ndatasetSuffix: dev\nnamePrefix: my\n"
    definitions/raw.sqlx: 'config { type: "declaration", schema: "lake" }'
    definitions/a.sqlx: 'config { type: "table" } SELECT x FROM ${ref("raw")}'
    definitions/b.sqlx: 'config { type: "table" } SELECT x FROM ${ref("a")}'
  direct: {p.mart_dev.my_b.x: [p.mart_dev.my_a.x], p.mart_dev.my_a.x: [p.lake.raw.x]}

- id: dataform-schema-from-a-function
  about: One call gives one schema, so it tells two tables of one name apart.
  files:
    workflow_settings.yaml: *settings
    definitions/base/day.sqlx: 'config { type: "table", schema: names.of("base") } SELECT 1 AS n'
    definitions/top/day.sqlx: |
      config { type: "view", schema: names.of("top") }
      SELECT n AS m, missing FROM ${ref(names.of('base'), "day")}
  errors: [{code: unknown-column, text: missing}]

- id: dataform-incremental-reads-itself
  about: Both runs count, and reading its own table is no cycle.
  files:
    workflow_settings.yaml: *settings
    definitions/log.sqlx: |
      config { type: "incremental" }
      pre_operations { ${when(incremental(), `DELETE FROM ${self()} WHERE day > CURRENT_DATE()`)} }
      SELECT id, day FROM raw.log
      WHERE ${incremental() ? `seen > (SELECT MAX(day) FROM ${self()})` : "is_old"}
      post_operations {
        UPDATE ${self()} SET id = 0 WHERE id IS NULL
        ---
        INSERT INTO audit.runs (last_day) SELECT MAX(day) FROM ${self()}
      }
  columns: {mart.log: [id, day]}
  rows: {mart.log: [raw.log.seen, raw.log.is_old]}
  origins: {audit.runs.last_day: [raw.log.day]}
  warnings: []

- id: dataform-typo-in-the-incremental-run
  about: A string that only later runs use is checked too.
  files:
    definitions/a.sqlx: 'config { type: "table" } SELECT 1 AS id, 2 AS day'
    definitions/b.sqlx: |
      config { type: "incremental" }
      SELECT id, day FROM ${ref("a")} ${when(incremental(), `WHERE day > (SELECT MAX(dya) FROM ${self()})`)}
  errors: [{code: unknown-column, text: dya}]

- id: dataform-unknown-condition
  about: Both sides are read, and neither gives an error.
  files:
    workflow_settings.yaml: *settings
    definitions/a.sqlx: 'config { type: "table" } SELECT 1 AS x, 2 AS y'
    definitions/b.sqlx: |
      config { type: "table" }
      SELECT ${when(dataform.projectConfig.vars.zone === "eu", "x", "y")} AS v FROM ${ref("a")}
  direct: {b.v: [a.x, a.y]}
  warnings: []

- id: dataform-constants
  about: Constants of a js block and of an include are filled in, unless something changes them.
  files:
    workflow_settings.yaml: *settings
    includes/shared.js: |
      const tables = {fees: `${dataform.projectConfig.vars.zone}.fees`};
      module.exports = {tables};
    definitions/a.sqlx: |
      config { type: "table" }
      js {
        const {tables} = require("includes/shared.js");
        const quotes = /['"{]/g, kept = ["id", "fee"];
        let more = ["x"];
        more.push("y");
      }
      SELECT ${kept.join(", ")}, ${more} FROM ${tables.fees}
    definitions/b.sqlx: 'config { type: "view" } SELECT fee, y FROM ${ref("a")}'
  origins: {b.fee: [eu.fees.fee]}
  warnings: []

- id: dataform-strings-and-comments
  about: Blocks and separators mean nothing inside strings and comments, and a backslash stays as it is.
  files:
    definitions/a.sqlx: |
      /* config { type: "declaration" } */
      config { type: "table", description: "It's \"}\"\n" }
      # Don't stop here.
      SELECT REGEXP_EXTRACT(url, r'js {\d}') AS n, '''
      ---
      ''' AS rule, '${name()}' AS own -- ${ref("b")}
      FROM `raw.hits`
  columns: {a: [n, rule, own]}
  direct: {a.n: [raw.hits.url]}
  warnings: []

- id: dataform-setting-names-a-missing-column
  about: A key that the query lacks is reported in the config.
  files:
    definitions/a.sqlx: 'config { type: "table", bigquery: { clusterBy: ["id", "twon"] } } SELECT 1 AS id, 2 AS town'
  warnings: [unknown-column]

- id: dataform-disabled-action
  about: It does not run, so it is not checked.
  files:
    definitions/a.sqlx: 'config { type: "table" } SELECT 1 AS id'
    definitions/b.sqlx: 'config { type: "table", disabled: true } SELECT id, gone FROM ${ref("a")}'
  direct: {b.id: [a.id]}

- id: dataform-older-warehouse
  about: dataform.json names the dialect.
  files:
    dataform.json: '{"warehouse": "snowflake", "defaultSchema": "MART"}'
    definitions/a.sqlx: 'config { type: "table" } SELECT doc:size::int AS size FROM raw.docs'
    definitions/b.sqlx: |
      config { type: "incremental" }
      SELECT size FROM ${ref("a")} ${when(incremental(), `WHERE size > (SELECT MAX(size) FROM ${self()})`)}
  origins: {mart.b.size: [raw.docs.doc]}
  warnings: []

- id: dataform-two-projects
  about: A ref stays in its own project.
  files:
    one/workflow_settings.yaml: "defaultDataset: one"
    one/definitions/a.sqlx: 'config { type: "table" } SELECT 1 AS x'
    two/workflow_settings.yaml: "defaultDataset: two"
    two/definitions/a.sqlx: 'config { type: "table" } SELECT 1 AS x'
    two/definitions/b.sqlx: 'config { type: "table" } SELECT x FROM ${ref("a")}'
  direct: {two.b.x: [two.a.x]}

- id: dataform-scripts-elsewhere
  about: JavaScript outside a project is no action.
  files:
    t.sql: CREATE TABLE t (x int);
    app/definitions/events.js: publish("news", "SELECT x FROM t")
  absent: [news]

- id: dataform-column-of-later-runs
  about: A column that only later runs select is left out, unless `onSchemaChange` adds it.
  files:
    definitions/a.sqlx: 'config { type: "table" } SELECT 1 AS id, 2 AS fee'
    definitions/b.sqlx: |
      config { type: "incremental" }
      SELECT id ${when(incremental(), `, fee`)} FROM ${ref("a")}
      ${when(incremental(), `WHERE id > (SELECT MAX(id) FROM ${self()})`)}
    definitions/c.sqlx: |
      config { type: "incremental", onSchemaChange: "EXTEND" }
      SELECT id ${when(incremental(), `, fee`)} FROM ${ref("a")}
      ${when(incremental(), `WHERE id > (SELECT MAX(id) FROM ${self()})`)}
    definitions/d.sqlx: 'config { type: "view" } SELECT fee FROM ${ref("c")}'
  columns: {b: [id], c: [id, fee]}
  origins: {d.fee: [a.fee]}
  warnings: []

- id: dataform-loops-and-functions
  about: A loop over a constant array makes an action for each item. The context may have any name.
  files:
    workflow_settings.yaml: *settings
    includes/names.js: 'module.exports.RAW = "lake";'
    definitions/all.js: |
      const tables = [{name: "u", key: "id"}, {name: "v", key: "code"}];
      ["u", "v"].forEach(name => declare({schema: names.RAW, name}));
      tables.forEach(function (table) {
        const copy = table.name + "_copy";
        publish(copy).query(x => `SELECT ${table.key} AS k FROM ${x.ref(table.name)}`);
      });
      ["u"].forEach(name => { if (skips(name)) return; publish("skipped").query("SELECT 1 AS n") });
      publish("w").query(function (ctx) { return `SELECT k FROM ${ctx.ref("v_copy")}`; });
  absent: [skipped]
  direct: {mart.u_copy.k: [p.lake.u.id], mart.v_copy.k: [p.lake.v.code], mart.w.k: [mart.v_copy.k]}
  warnings: []
