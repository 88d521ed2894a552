# BigQuery's schema files.

- id: schema-file-with-records
  about: A list of fields in JSON declares its folder's table, with nested and repeated records.
  dialect: bigquery
  files:
    club/members/schema.json: |
      [{"name": "id", "type": "INTEGER", "description": "A \"key\"."},
       {"name": "homes", "type": "RECORD", "mode": "REPEATED", "fields": [
         {"name": "town", "type": "STRING", "description": "Where \ud83c\udfe0"}, {"name": "order", "type": "FLOAT"}]}]
    v.sql: CREATE VIEW v AS SELECT id, h.*, nickname FROM club.members, UNNEST(homes) AS h
  columns: {club.members: [id, homes], v: [id, town, order, nickname]}
  errors: [{code: unknown-column, file: v.sql, text: nickname}]

- id: schema-file-loses-to-sql
  about: A query or a view in the folder defines the table.
  dialect: bigquery
  files:
    sql/proj/club/dues/schema.yaml: &stale "fields:\n- {name: old, type: STRING}"
    sql/proj/club/dues/query.sql: SELECT fee AS due FROM proj.raw.members
    sql/proj/club/towns/schema.yaml: *stale
    sql/proj/club/towns/view.sql: CREATE VIEW `proj.club.towns` AS SELECT town FROM proj.raw.members
    v.sql: CREATE VIEW v AS SELECT due, town FROM proj.club.dues, proj.club.towns
    w.sql: CREATE VIEW w AS SELECT due FROM club.dues
  origins: {v.due: [raw.members.fee], v.town: [raw.members.town], w.due: [raw.members.fee]}
  warnings: []

- id: schema-file-with-included-fields
  about: A field that is not written out leaves the columns open.
  dialect: bigquery
  files:
    club/members/schema.yaml: "fields:\n- {name: id, type: INTEGER}\n- !include-field {table: a.b.c, field: fee}"
    v.sql: CREATE VIEW v AS SELECT id, fee FROM club.members
  direct: {v.fee: [club.members.fee]}
  warnings: []

- id: other-schema-files
  about: JSON Schema, Avro, a template, a broken file and dbt's properties declare no table. The broken one says so.
  files:
    forms/schema.json: '{"type": "object", "properties": {"fields": {"type": "STRING"}}}'
    events/schema.json: '{"type": "record", "name": "e", "fields": [{"name": "id", "type": "string"}]}'
    broken/schema.json: '[{"name": "id", "type": "STRING"}, {'
    made/schema.yaml: "fields:\n{% for f in fields %}\n- {name: {{ f }}, type: STRING}\n{% endfor %}"
    shop/dbt_project.yml: "name: shop"
    shop/models/schema.yaml: "sources: [{name: app, schema: raw, tables: [{name: t, identifier: things}]}]"
    shop/models/config.yml: "sources: [{name: web, schema: raw, tables: [{name: t, identifier: hits}]}]"
    shop/models/m.sql: select a.x, b.y from {{ source('app', 't') }} a, {{ source('web', 't') }} b
  absent: [forms, events, broken, models]
  direct: {m.x: [raw.things.x], m.y: [raw.hits.y]}
  warnings: [unanalysed]

- id: schema-file-in-lower-case
  about: A bare list of fields needs no modes or capitals. Nor do fields with a type that only BigQuery has.
  files:
    club/members/schema.json: '[{"name": "id", "type": "integer"}, {"name": "town", "type": "string"}]'
    club/fees/schema.yaml: "fields: [{name: amount, type: float64}]"
    club/events/schema.json: '[{"type": "record", "name": "e", "fields": [{"name": "id", "type": "long"}]}]'
  columns: {club.members: [id, town], club.fees: [amount]}
  absent: [events]
