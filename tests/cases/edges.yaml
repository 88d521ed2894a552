# What each edge says of itself, and what must not be an edge. Model-labelled.

- id: edge-subtypes-on-columns
  about: Each role that a source can have in a column is named.
  checked: duckdb
  dialect: postgres
  files:
    sale.sql: |
      CREATE TABLE sale (id int, shop int, gross numeric, state text, sold date);
    v.sql: |
      CREATE VIEW v AS
      SELECT id AS sale_id,
             gross * 2 AS doubled,
             CASE WHEN state = 'won' THEN gross END AS won,
             SUM(gross) OVER (PARTITION BY shop) AS shop_total
      FROM sale;
    w.sql: |
      CREATE VIEW w AS SELECT SUM(gross) FILTER (WHERE state = 'won') AS income FROM sale;
  edges:
    v.sale_id <- sale.id: {type: direct, subtype: identity, certainty: proven}
    v.doubled <- sale.gross: {type: direct, subtype: transformation}
    v.won <- sale.state: {type: indirect, subtype: conditional}
    v.shop_total <- sale.shop: {type: indirect, subtype: window}
    w.income <- sale.gross: {type: direct, subtype: aggregation}
    w.income <- sale.state: {type: indirect, subtype: conditional}
  only_rows: {v: [], w: []}
  warnings: []

- id: edge-subtype-through-ctes
  about: A copy of a sum is an aggregation, and a copy of a copy is an identity.
  checked: duckdb
  dialect: postgres
  files:
    v.sql: |
      CREATE TABLE sale (id int, shop int, gross numeric);
      CREATE VIEW v AS
      WITH sums AS (SELECT shop, SUM(gross) AS income FROM sale GROUP BY shop),
           copied AS (SELECT * FROM sums)
      SELECT shop, income FROM copied;
  edges:
    v.shop <- sale.shop: {type: direct, subtype: identity}
    v.income <- sale.gross: {type: direct, subtype: aggregation}
  only_rows: {v: [sale.shop]}
  warnings: []

- id: edge-unused-cte-column-is-only-read
  about: A column that a CTE selects and nothing uses would break the view, but decides no value and no row.
  checked: duckdb
  dialect: postgres
  files:
    v.sql: |
      CREATE TABLE sale (id int, shop int, gross numeric, state text);
      CREATE VIEW v AS
      WITH picked AS (SELECT id, gross FROM sale WHERE state = 'won')
      SELECT id FROM picked;
  direct: {v.id: [sale.id]}
  indirect: {v.id: []}
  only_rows: {v: [sale.state]}
  reads: {v: [sale.id, sale.gross, sale.state]}

- id: edge-rows-go-one-hop
  about: A view's own filter is not repeated on its readers.
  checked: duckdb
  dialect: postgres
  files:
    v.sql: |
      CREATE TABLE sale (id int, shop int, state text);
      CREATE TABLE shop (id int, town text);
      CREATE VIEW won AS SELECT id, shop FROM sale WHERE state = 'won';
      CREATE VIEW v AS SELECT won.id, shop.town FROM won JOIN shop ON shop.id = won.shop;
  only_rows: {won: [sale.state], v: [shop.id, won.shop]}
  reads: {v: [won.id, won.shop, shop.id, shop.town]}
  warnings: []
