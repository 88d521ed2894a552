# Whole repositories: one name defined several times, partly qualified names, fixtures and teardown scripts.
# Model-labelled.

- id: workspace-nearest-definition-wins
  about: Two editions define one table, and each reader is checked against its own.
  dialect: postgres
  files:
    first/schema/tables.sql: CREATE TABLE stay (stay_id int, ward text);
    first/reports/wards.sql: CREATE VIEW wards AS SELECT stay_id, ward FROM stay;
    second/schema/tables.sql: CREATE TABLE stay (id int, unit text);
    second/reports/units.sql: CREATE VIEW units AS SELECT * FROM stay;
    second/reports/stale.sql: CREATE VIEW stale AS SELECT ward FROM stay;
  columns: {wards: [stay_id, ward], units: [id, unit]}
  errors:
    - {code: unknown-column, file: second/reports/stale.sql, text: ward}

- id: workspace-tie-is-ambiguous
  about: A reader as near to one definition as to another gets no error for a column that either has.
  dialect: postgres
  files:
    first/tables.sql: CREATE TABLE stay (id int, ward text);
    second/tables.sql: CREATE TABLE stay (id int, unit text);
    reports/v.sql: CREATE VIEW v AS SELECT id, unit FROM stay;
  certainty: {v.id <- stay.id: ambiguous}

- id: workspace-dialect-for-each-folder
  about: One schema is kept for two databases, and no dialect is set.
  files:
    mssql/schema.sql: |
      CREATE TABLE [dbo].[film] ([film_id] INT IDENTITY(1, 1), [title] NVARCHAR(200))
      GO
      CREATE VIEW [dbo].[newest] AS SELECT TOP 5 [title] FROM [dbo].[film] ORDER BY [film_id] DESC
      GO
    mysql/schema.sql: |
      CREATE TABLE `film` (`film_id` INT AUTO_INCREMENT PRIMARY KEY, `name` VARCHAR(200)) ENGINE=InnoDB;
      CREATE VIEW `names` AS SELECT `name` FROM `film` LIMIT 5;
  direct: {newest.title: [film.title], names.name: [film.name]}

- id: workspace-fixture-loses
  about: A test's stand-in does not define a table for the rest of the repository.
  dialect: postgres
  files:
    schema/sale.sql: CREATE TABLE sale (id int, gross numeric);
    reports/tests/sale.sql: CREATE TABLE sale (id int);
    reports/v.sql: CREATE VIEW v AS SELECT * FROM sale;
  columns: {v: [id, gross]}

- id: workspace-teardown-erases-nothing
  about: A script that drops everything is no migration.
  dialect: postgres
  files:
    create.sql: CREATE TABLE sale (id int, gross numeric);
    drop-objects.sql: DROP VIEW v; DROP TABLE sale;
    views.sql: CREATE VIEW v AS SELECT * FROM sale;
  columns: {v: [id, gross]}

- id: workspace-use-is-more-qualified
  about: A schema that the definition does not state still finds it, but proves no mistake.
  dialect: postgres
  files:
    tables.sql: CREATE TABLE stay (id int, ward text);
    v.sql: CREATE VIEW v AS SELECT * FROM clinic.stay;
    w.sql: CREATE VIEW w AS SELECT unit FROM clinic.stay;
    x.sql: CREATE VIEW x AS SELECT unit FROM public.stay;
  columns: {v: [id, ward]}
  errors:
    - {code: unknown-column, file: x.sql, text: unit}

- id: workspace-folders-qualify-queries
  about: Query folders of one name are told apart by the folder above, and a view may share the name.
  dialect: bigquery
  files:
    web_derived/plans_v1/query.sql: SELECT plan, price FROM landing.web_plans
    app_derived/plans_v1/query.sql: SELECT tier FROM landing.app_plans
    web/plans_v1/view.sql: CREATE OR REPLACE VIEW `acme.web.plans_v1` AS SELECT * FROM `acme.web_derived.plans_v1`
  columns: {acme.web.plans_v1: [plan, price]}
  origins: {acme.web.plans_v1.price: [landing.web_plans.price]}

- id: workspace-variables-for-some-files
  about: One placeholder names a different table in each job.
  dialect: hive
  files:
    headwater.toml: |
      [[override]]
      files = "hourly/**"
      variables = {source = "logs.hits", target = "mart.hourly"}

      [[override]]
      files = "daily/**"
      variables = {source = "mart.hourly", target = "mart.daily"}
    hourly/load.hql: INSERT OVERWRITE TABLE ${target} SELECT page, SUM(weight) AS views FROM ${source} GROUP BY page;
    daily/load.hql: INSERT OVERWRITE TABLE ${target} SELECT page, SUM(views) AS views FROM ${source} GROUP BY page;
  origins: {mart.daily.views: [logs.hits.weight]}

- id: workspace-computed-column
  about: A generated column comes from the columns beside it.
  dialect: postgres
  files:
    t.sql: CREATE TABLE sale (gross numeric, rebate numeric, net numeric GENERATED ALWAYS AS (gross - rebate) STORED);
    v.sql: CREATE VIEW v AS SELECT net FROM sale;
  origins: {v.net: [sale.gross, sale.rebate]}

- id: workspace-function-reads-a-table
  about: A value that a function looks up comes from the table that it reads.
  dialect: postgres
  files:
    t.sql: |
      CREATE TABLE item (id int, price numeric);
      CREATE TABLE line (item_id int);
      CREATE FUNCTION price_of(wanted int) RETURNS numeric LANGUAGE sql AS $$ SELECT price FROM item WHERE id = wanted $$;
      CREATE VIEW v AS SELECT price_of(item_id) AS price FROM line;
  origins: {v.price: [item.price, line.item_id]}

- id: workspace-typo-does-not-rename
  about: Readers of a mistyped column still ask for its right name, and are not blamed.
  dialect: postgres
  files:
    t.sql: CREATE TABLE sale (id int, amount numeric);
    v.sql: CREATE VIEW v AS SELECT id, amout FROM sale;
    w.sql: CREATE VIEW w AS SELECT amount FROM v;
  errors:
    - {code: unknown-column, file: v.sql, text: amout}

- id: workspace-view-named-like-its-source
  about: A view over a table of the same name in another schema is neither a cycle nor that table.
  dialect: postgres
  files:
    orders.sql: CREATE VIEW orders AS SELECT id, amount FROM raw.orders;
    notes.sql: CREATE VIEW notes AS SELECT remark FROM raw.orders;
  direct: {notes.remark: [raw.orders.remark]}
  warnings: []
