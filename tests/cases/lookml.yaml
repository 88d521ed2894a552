# LookML views, derived tables and explores.

- id: lookml-fields
  about: Fields use each other in any order, and a view neither reads itself nor hides the table of its name.
  dialect: postgres
  files:
    t.sql: &tables |
      CREATE TABLE orders (id int, user_id int, amount numeric, status text, made timestamp, sent timestamp);
      CREATE TABLE refunds (id int, amount numeric);
      CREATE TABLE users (id int, town text);
    report.sql: SELECT amount, status FROM orders
    orders.view.lkml: |
      view: orders {
        measure: paid { type: sum  sql: ${amount} ;;  filters: [status: "paid"] }
        measure: count { type: count }
        dimension: status {}  # The column of its name.
        dimension: amount { sql: ${TABLE}.id * 2 -- a comment ;; }
        dimension: order { sql: amount ;; }
        dimension: 7_days { case: { when: { sql: ${orders.status} = 'x' ;; label: "X" } } }
        dimension_group: made { type: time  timeframes: [raw, month] }
        dimension_group: wait { type: duration  intervals: [day]  sql_start: ${made_raw} ;;  sql_end: ${TABLE}.sent ;; }
        parameter: unit { type: unquoted }
      }
  columns: {lookml.orders: [paid, count, status, amount, order, 7_days, made_raw, made_month, days_wait, unit]}
  direct:
    report.amount: [orders.amount]
    lookml.orders.paid: [orders.id]
    lookml.orders.order: [orders.amount]
    lookml.orders.days_wait: [orders.made, orders.sent]
  indirect: {lookml.orders.paid: [orders.status], lookml.orders.7_days: [orders.status]}
  edges: {lookml.orders.paid <- orders.id: {subtype: aggregation}}
  warnings: []

- id: lookml-mistakes
  about: A missing column or field is an error. An alias that only an explore gives is none.
  dialect: postgres
  files:
    t.sql: *tables
    sales.view.lkml: |
      view: sales {
        sql_table_name: orders ;;
        dimension: a { sql: ${TABLE}.amout ;; }
        dimension: b { sql: ${nowhere} ;; }
        dimension: c { sql: buyers.town || ${elsewhere.town} ;; }
      }
  errors: [{code: unknown-column, text: amout}, {code: unknown-column, text: nowhere}]
  warnings: []

- id: lookml-derived-tables
  about: Derived tables read each other, constants and the fields of explores.
  dialect: postgres
  files:
    t.sql: *tables
    manifest.lkml: 'constant: schema { value: "public" }'
    a.view.lkml: |
      view: spend {
        derived_table: { sql: SELECT user_id, SUM(amount) AS total FROM @{schema}.orders
          WHERE {% condition day %} made {% endcondition %} GROUP BY 1 ;; }
        dimension: total {}
      }
      explore: spend {}
    b.view.lkml: |
      view: top {
        derived_table: { sql: SELECT spend.total AS best FROM ${spend.SQL_TABLE_NAME} ;; }
        dimension: best {}
      }
      view: native {
        derived_table: { explore_source: spend {
          column: total {}
          column: again { field: spend.total }
          derived_column: twice { sql: total + again ;; }
        } }
        dimension: twice {}
      }
  origins: {top.best: [orders.amount], native.twice: [orders.amount]}
  warnings: []

- id: lookml-extends-and-refinements
  about: An inherited field reads the table of the view that inherits it, and a refinement changes the view itself.
  dialect: postgres
  files:
    t.sql: *tables
    base.view.lkml: |
      view: money {
        extension: required
        dimension: value { sql: ${TABLE}.amount ;; }
        measure: total { type: sum  sql: ${value} ;; }
      }
    kinds.view.lkml: |
      view: sales { extends: [money]  sql_table_name: orders ;; }
      view: returns { extends: [money]  sql_table_name: refunds ;;  dimension: value { sql: ${EXTENDED} + ${TABLE}.id ;; } }
    more.view.lkml: |
      view: +sales { dimension: each { sql: ${value} / ${TABLE}.user_id ;; }  measure: total { hidden: yes } }
      view: copy { extends: [sales] }
  origins:
    sales.total: [orders.amount]
    returns.total: [refunds.amount, refunds.id]
    sales.each: [orders.amount, orders.user_id]
    copy.each: [orders.amount, orders.user_id]
    money.total: [orders.amount, refunds.amount]
  warnings: []

- id: lookml-absent-view
  about: Nothing is known of a view from an imported project, so nothing about it is an error.
  dialect: postgres
  files:
    t.sql: *tables
    a.view.lkml: |
      view: +users { dimension: a { sql: ${TABLE}.gone + ${theirs} ;; }  dimension: b { hidden: yes } }
      explore: +users { sql_always_where: ${users.other} > 0 ;; }
      explore: shop { from: users  join: j { from: towns  sql_on: ${shop.town} = ${j.name} ;; } }
  rows: {"shop#explore": [lookml.users.town, lookml.towns.name]}
  warnings: []

- id: lookml-includes
  about: A file that imports a project does not refine or extend a namesake that it does not include.
  dialect: postgres
  files:
    t.sql: *tables
    a/users.view.lkml: "view: users { sql_table_name: users ;;  dimension: town {} }"
    b/theirs.view.lkml: |
      include: "//hub/users.view"
      view: guests { extends: [users]  dimension: a { sql: ${TABLE}.gone + ${theirs} ;; } }
    b/ours.view.lkml: |
      include: "//hub/other.view"
      include: "../a/*.view"
      view: locals { extends: [users] }
  columns: {guests: [a]}
  origins: {locals.town: [users.town]}
  warnings: []

- id: lookml-explores
  about: Joins read fields by the aliases that they give, and two views may use each other's fields.
  dialect: postgres
  files:
    t.sql: *tables
    a.view.lkml: |
      view: sales { sql_table_name: orders ;;  dimension: user_id {}  dimension: town { sql: ${buyer.town} ;; } }
    b.view.lkml: |
      view: people {
        sql_table_name: users ;;
        dimension: id { primary_key: yes }
        dimension: town {}
        dimension: last { sql: ${sales.user_id} + sales.amount ;; }
      }
    shop.model.lkml: |
      explore: shop {
        view_name: sales
        sql_always_where: sales.status = 'paid' ;;
        join: buyer { from: people  sql_on: ${sales.user_id} = ${buyer.lost} ;; }
        join: people { foreign_key: user_id }
      }
  origins: {sales.town: [users.town], people.last: [orders.user_id, orders.amount]}
  rows: {"shop#explore": [sales.user_id, people.id, orders.status]}
  errors: [{code: unknown-column, file: shop.model.lkml, text: lost}]

- id: lookml-liquid
  about: Each branch of Liquid is read, and a table that may not be the one chosen causes no error.
  dialect: postgres
  files:
    t.sql: *tables
    a.view.lkml: |
      view: either {
        sql_table_name: {% if x._in_query %} orders {% else %} refunds {% endif %} ;;
        dimension: amount {}
        dimension: pick { sql: {% if a %} ${TABLE}.made {% elsif b %} ${TABLE}.sent {% else %} {{ c }} {% endif %} ;; }
        dimension: before { sql: ${TABLE}.made - INTERVAL 1 {% parameter unit %} ;; }
      }
      view: query {
        derived_table: { sql: SELECT {% if a %} id {% else %} user_id {% endif %} AS k FROM orders ;; }
        dimension: k {}
      }
  origins: {either.amount: [orders.amount, refunds.amount], query.k: [orders.id, orders.user_id]}
  warnings: []

- id: lookml-bad-input
  about: A file that is not valid, a field that is not whole and names that lead in circles cost only themselves.
  dialect: postgres
  files:
    t.sql: *tables
    broken.view.lkml: "view: broken { dimension: a { sql: ${TABLE}.a }"
    manifest.lkml: 'constant: loop { value: "@{loop}" }'
    a.view.lkml: |
      view: sales {
        sql_table_name: orders ;;
        dimension: open { sql: upper(${TABLE}.status ;; }
        dimension: amount {}
      }
      view: ring { extends: [ring]  sql_table_name: @{loop} ;; }
  absent: [broken]
  direct: {sales.amount: [orders.amount]}
