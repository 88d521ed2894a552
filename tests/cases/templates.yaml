# More of dbt and Jinja. The expected values are model-labelled.

- id: dbt-column-in-one-branch
  about: A column that only one side of an unknown condition has is a column, and a typo is still an error.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    seeds/people.csv: "id,email,phone\n"
    models/contacts.sql: |
      select id {% if target.name == 'prod' %}, email {% else %}, phone {% endif %} from {{ ref('people') }}
    models/reader.sql: |
      select email, phone, fax from {{ ref('contacts') }}
  columns: {contacts: [id, phone, email]}
  origins: {reader.email: [people.email], reader.phone: [people.phone]}
  errors: [{code: unknown-column, file: models/reader.sql, text: fax}]

- id: dbt-incremental-branch-adds-sources
  about: Both sides of is_incremental() give sources, and a typo in either is reported once.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    seeds/history.csv: "id,amount\n"
    seeds/fresh.csv: "id,amount,loaded\n"
    models/facts.sql: |
      select id, amount, amont as other
      {% if is_incremental() %} from {{ ref('fresh') }} where laoded {% else %} from {{ ref('history') }} {% endif %}
  direct: {facts.amount: [history.amount, fresh.amount]}
  errors: [{code: unknown-column, text: amont}, {code: unknown-column, text: laoded}]

- id: dbt-ref-to-nothing
  about: A ref to no model is an error at its name. YAML for no model, or for no column, is a warning.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    models/orders.sql: "select 1 as id"
    models/reader.sql: "with ordrs as (select 1) select id from {{ ref('ordrs') }}, {{ source('raw', 'none') }}"
    models/schema.yml: "models: [{name: gone}, {name: orders, columns: [{name: id}, {name: total}]}]"
  errors: [{code: unknown-relation, file: models/reader.sql, text: ordrs}]
  warnings: [unknown-relation, unknown-relation, unknown-column]

- id: dbt-ref-with-a-missing-package
  about: While a package is not installed, the model may be in it.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    packages.yml: "packages: [{package: acme/stripe, version: 1.0.0}]"
    models/reader.sql: "select {{ stripe.clean('id') }} as id from {{ ref('charges') }}"
  warnings: [unknown-relation]

- id: dbt-installed-package
  about: An installed package gives macros and models, though git ignores it. Its own SQL is not checked.
  dialect: duckdb
  files:
    .gitignore: "dbt_packages/\ntarget/\n"
    dbt_project.yml: "name: shop"
    packages.yml: "packages: [{package: acme/stripe, version: 1.0.0}]"
    dbt_packages/stripe/dbt_project.yml: "name: stripe\nmacro-paths: [lib]"
    dbt_packages/stripe/lib/money.sql: |
      {% macro units(c) %}{{ return(adapter.dispatch('units', 'stripe')(c)) }}{% endmacro %}
      {% macro default__units(c) %}{{ c }} / rate{% endmacro %}
    dbt_packages/stripe/models/charges.sql: "select broken from ("
    dbt_packages/stripe/integration_tests/dbt_project.yml: "name: stripe_tests"
    dbt_packages/stripe/integration_tests/models/x.sql: "select broken from ("
    models/paid.sql: "select {{ stripe.units('cents') }} as amount from {{ ref('charges') }}"
    models/wrong.sql: "select 1 as one from {{ ref('nothing') }}"
  direct: {paid.amount: [stripe.charges.cents, stripe.charges.rate]}
  errors: [{code: unknown-relation, text: nothing}]
  warnings: []

- id: dbt-local-package-and-two-projects
  about: A project uses the macros and models of a local package. Of two models of one name, its own wins.
  dialect: duckdb
  files:
    core/dbt_project.yml: "name: core"
    core/macros/m.sql: "{% macro loud(c) %}upper({{ c }}){% endmacro %}"
    core/seeds/people.csv: "id,email\n"
    core/models/base.sql: "select id as theirs from {{ ref('people') }}"
    mart/dbt_project.yml: "name: mart"
    mart/packages.yml: "packages: [{local: ../core}]"
    mart/models/base.sql: "select {{ core.loud('email') }} as ours from {{ ref('core', 'people') }}"
    mart/models/top.sql: "select * from {{ ref('base') }} cross join (select id from {{ ref('elsewhere', 'x') }}) x"
  columns: {top: [ours, id]}
  origins: {top.ours: [people.email], top.id: [elsewhere.x.id]}
  warnings: []

- id: dbt-catalog-closes-sources
  about: With a catalog, a star over a source has all its columns, and a typo is an error.
  dialect: snowflake
  files:
    .gitignore: "target/\n"
    dbt_project.yml: "name: shop"
    models/sources.yml: "sources: [{name: raw, tables: [{name: orders, columns: [{name: id}]}]}]"
    target/catalog.json: |
      {"nodes": {}, "sources": {"source.shop.raw.orders": {"columns": {
        "CENTS": {"name": "CENTS", "type": "NUMBER", "index": 2, "comment": null},
        "ID": {"name": "ID", "type": "NUMBER", "index": 1, "comment": null}}}}}
    models/base.sql: "select * from {{ source('raw', 'orders') }}"
    models/typo.sql: "select cnts from {{ source('raw', 'orders') }}"
  columns: {base: [id, cents]}
  errors: [{code: unknown-column, text: cnts}]

- id: dbt-chain-of-stars
  about: Each model asks for the columns of the one before, whatever the order of their files.
  dialect: snowflake
  files:
    dbt_project.yml: "name: shop"
    seeds/e.csv: "id,a,b,c\n"
    models/d.sql: "select {{ dbt_utils.star(ref('e'), except=['a']) }} from {{ ref('e') }}"
    models/c.sql: "select {{ dbt_utils.star(ref('d'), prefix='x_') }} from {{ ref('d') }}"
    models/b.sql: "select {{ dbt_utils.star(ref('c'), except=['x_b'], suffix='_y') }} from {{ ref('c') }}"
    models/a.sql: |
      select {% for c in adapter.get_columns_in_relation(ref('b')) %}{{ c.quoted }}{{ ',' if not loop.last }}{% endfor %}
      from {{ ref('b') }}
  columns: {a: [x_id_y, x_c_y]}
  origins: {a.x_c_y: [e.c]}

- id: dbt-loop-copies-unknown-columns
  about: A loop that copies each column of a source is a star over it.
  dialect: postgres
  files:
    dbt_project.yml: "name: shop"
    models/sources.yml: "sources: [{name: raw, tables: [{name: people, columns: [{name: id}]}]}]"
    models/lowered.sql: |
      select {% for c in adapter.get_columns_in_relation(source('raw', 'people')) %}
          {{ adapter.quote(c.name) }} as {{ c.name | lower }}{{ ',' if not loop.last }}
      {% endfor %} from {{ source('raw', 'people') }}
    models/reader.sql: "select id, email from {{ ref('lowered') }}"
  origins: {reader.id: [raw.people.id], reader.email: [raw.people.email]}

- id: dbt-stand-ins-over-open-sources
  about: A union of sources keeps the lineage of columns that no YAML lists.
  dialect: bigquery
  files:
    dbt_project.yml: "name: shop"
    models/sources.yml: "sources: [{name: raw, tables: [{name: web}, {name: app}]}]"
    models/events.sql: "{{ dbt_utils.union_relations([source('raw', 'web'), source('raw', 'app')], exclude=['ip']) }}"
    models/latest.sql: "{{ dbt_utils.deduplicate(ref('events'), partition_by='visitor', order_by='seen desc') }}"
    models/reader.sql: "select page, _dbt_source_relation from {{ ref('latest') }}"
  origins: {reader.page: [raw.web.page, raw.app.page]}

- id: dbt-more-stand-ins
  about: unpivot, date_spine, listagg and Fivetran's staging macros give the columns of the real ones.
  dialect: redshift
  files:
    dbt_project.yml: "name: shop"
    seeds/scores.csv: "id,note,q1,q2\n"
    models/long.sql: "{{ dbt_utils.unpivot(ref('scores'), exclude=['id'], remove=['note'], value_name='score') }}"
    models/days.sql: |
      {{ dbt_utils.date_spine('day', "'2024-01-01'", 'current_date') }}
    models/notes.sql: |
      select {{ dbt.listagg('note', "','", 'order by id') }} as notes from {{ ref('scores') }}
    models/staged.sql: |
      select {{ fivetran_utils.fill_staging_columns(adapter.get_columns_in_relation(ref('scores')),
          [{'name': 'id', 'datatype': 'int', 'alias': 'score_id'}, {'name': 'q3', 'datatype': 'int'}]) }}
          {{ fivetran_utils.source_relation() }}
      from {{ ref('scores') }}
  columns: {long: [id, field_name, score], days: [date_day], staged: [score_id, q3, source_relation]}
  direct: {long.score: [scores.q1, scores.q2], notes.notes: [scores.note], staged.q3: []}
  indirect: {notes.notes: [scores.id]}

- id: dbt-names-around-a-ref
  about: A word may touch a ref, a model's alias qualifies its columns, and a longer name is another table.
  dialect: snowflake
  files:
    dbt_project.yml: "name: shop"
    models/billing_invoices.sql: "{{ config(alias='invoices') }} select 1 as total"
    models/by_alias.sql: "select invoices.total from {{ ref('billing_invoices') }} where invoices.total > 0"
    models/touching.sql: "select i.total from{{ ref('billing_invoices') }}i"
    models/backup.sql: "select kept from {{ this }}_archive"
  direct:
    by_alias.total: [billing_invoices.total]
    touching.total: [billing_invoices.total]
    backup.kept: [backup_archive.kept]

- id: dbt-disabled-models
  about: A model that a variable disables is read as though it were on. One that can never run is not checked.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop\nmodels: {shop: {old: {+enabled: false}}}"
    seeds/claims.csv: "id\n"
    models/optional.sql: |
      {{ config(enabled=var('claims', false) | as_bool) }}
      with c as ({% if var('claims', false) %} select * from {{ ref('claims') }} {% endif %}) select id, idd from c
    models/unready.sql: "{{ config(enabled=var('labs', false)) }} select id from {{ ref('supplied_by_the_user') }}"
    models/retired.sql: "{{ config(enabled=false) }} select id, gone from {{ ref('claims') }}"
    models/old/stale.sql: "select id from {{ ref('deleted') }}"
  direct: {optional.id: [claims.id], retired.id: [claims.id]}
  errors: [{code: unknown-column, file: models/optional.sql, text: idd}]

- id: dbt-other-nodes
  about: Snapshots in YAML or two to a file, and Python models, answer to ref(). A seed may use semicolons.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    .dbtignore: "drafts/\n"
    seeds/plans.csv: "id; price\n1; 9\n"
    snapshots/in_yaml.yml: "snapshots: [{name: kept, relation: ref('plans'), config: {strategy: check}}]"
    snapshots/both.sql: |
      {% snapshot ids %} select id from {{ ref('plans') }} {% endsnapshot %}
      {% snapshot prices %} select price from {{ ref('plans') }} {% endsnapshot %}
    models/scored.py: "def model(dbt, session):\n    return dbt.ref('plans')\n"
    models/drafts/broken.sql: "select from ("
    models/reader.sql: |
      select k.price as a, k.dbt_valid_to as b, i.id as c, p.price as d, p.dbt_valid_to as e, s.score as f
      from {{ ref('kept') }} k, {{ ref('ids') }} i, {{ ref('prices') }} p, {{ ref('scored') }} s
  origins: {reader.a: [plans.price], reader.c: [plans.id], reader.d: [plans.price]}
  direct: {reader.f: [scored.score]}
  warnings: []

- id: dbt-runaway-template
  about: A model that never ends gets one warning, and its readers none.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    macros/m.sql: "{% macro again() %}{{ again() }}{% endmacro %}"
    models/endless.sql: "select {{ again() }}"
    models/reader.sql: "select anything from {{ ref('endless') }}"
  direct: {reader.anything: [endless.anything]}
  warnings: [unanalysed]

- id: dbt-portable-sql-is-read-leniently
  about: With no adapter and no marks of a dialect, a lateral alias is no error.
  files:
    dbt_project.yml: "name: shop"
    seeds/orders.csv: "cents\n"
    models/totals.sql: "select cents::int / 100 as units, units * 2 as twice from {{ ref('orders') }}"
  direct: {totals.twice: [orders.cents]}

- id: jinja-both-sides-outside-dbt
  about: The two sides of an unknown condition make one relation, with the sources and columns of each.
  dialect: bigquery
  files:
    schema.sql: |
      CREATE TABLE raw.archive (id INT64);
      CREATE TABLE raw.today (id INT64, late BOOL);
    seen/query.sql: |
      SELECT id {% if is_init() %} FROM raw.archive {% else %}, late FROM raw.today WHERE laet {% endif %}
    make.sql: |
      CREATE VIEW mart.v AS SELECT id FROM {% if full %} raw.archive {% else %} raw.today {% endif %};
      CREATE VIEW mart.w AS SELECT id FROM mart.v;
  columns: {seen: [id, late]}
  direct: {seen.id: [raw.archive.id, raw.today.id], mart.v.id: [raw.archive.id, raw.today.id], mart.w.id: [mart.v.id]}
  errors: [{code: unknown-column, file: seen/query.sql, text: laet}]

- id: dbt-macros-outside-the-project
  about: Projects may share a folder of macros. Stand-ins take arguments that they do not need.
  dialect: trino
  files:
    shared/m.sql: "{% macro pick(c) %}select {{ c }} as picked from {{ ref('people') }}{% endmacro %}"
    apps/a/dbt_project.yml: "name: a\nmacro-paths: [../../shared]"
    apps/a/seeds/people.csv: "id,born\n"
    apps/a/models/days.sql: "{{ pick(dbt_date.day_name('born', short=false)) }}"
  direct: {days.picked: [people.born]}
  warnings: []

- id: dbt-snowflake-using-prefers-the-left
  about: After USING, Snowflake takes any other shared name from the left, as models in production rely on. ON does not.
  dialect: snowflake
  files:
    dbt_project.yml: "name: shop"
    seeds/a.csv: "id,loaded\n"
    seeds/b.csv: "id,loaded\n"
    models/by_name.sql: "select loaded from {{ ref('a') }} join {{ ref('b') }} using (id)"
    models/by_test.sql: "select loaded from {{ ref('a') }} join {{ ref('b') }} on a.id = b.id"
  direct: {by_name.loaded: [a.loaded]}
  errors: [{code: ambiguous-column, file: models/by_test.sql}]

- id: dbt-macro-used-as-a-value
  about: A macro that is passed on, or called by a computed name, is found, and rendering comes to an end.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    seeds/sales.csv: "gross,rebate,tax\n"
    macros/money.sql: |
      {% macro less_rebate(column) %}{{ column }} - rebate{% endmacro %}
      {% macro plus_tax(column) %}{{ column }} + tax{% endmacro %}
      {% macro apply(step, column) %}{{ step(column) }}{% endmacro %}
    models/totals.sql: |
      select {{ apply(less_rebate, 'gross') }} as net, {{ context['plus_' ~ 'tax']('gross') }} as billed
      from {{ ref('sales') }}
  direct: {totals.net: [sales.gross, sales.rebate], totals.billed: [sales.gross, sales.tax]}

- id: dbt-query-inside-a-false-condition
  about: A model whose whole query is switched off is traced, and its names are not checked.
  dialect: duckdb
  files:
    dbt_project.yml: "{name: shop, vars: {channels: []}}"
    seeds/sales.csv: "id,gross,tax\n"
    models/web_sales.sql: |
      -- For shops that sell online.
      {% if 'web' in var('channels') %}
      select id, gross, retired from {{ ref('sales') }}
      {% if var('with_tax', false) %} union all select id, tax, null from {{ ref('sales') }} {% endif %}
      {% else %} {{ config(enabled=false) }} {% endif %}
  direct: {web_sales.gross: [sales.gross]}
  warnings: []

- id: dbt-view-is-never-incremental
  about: is_incremental() is false in a model that says it is a view.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    seeds/sales.csv: "gross,tax\n"
    models/totals.sql: |
      {{ config(materialized='view') }}
      select {% if is_incremental() %} tax + stale {% else %} gross {% endif %} as total from {{ ref('sales') }}
  direct: {totals.total: [sales.gross]}

- id: dbt-bigquery-script-variables
  about: The variable that dbt declares for a partitioned model, and those of a SQL header, are no unknown columns.
  dialect: bigquery
  files:
    dbt_project.yml: "name: shop"
    seeds/sales.csv: "gross,sold_on\n"
    models/recent.sql: |
      select gross, grss as other from {{ ref('sales') }}
      {% if is_incremental() %} where sold_on >= date(_dbt_max_partition) {% endif %}
    models/by_block.sql: |
      {% call set_sql_header(config) %} declare cutoff date; {% endcall %}
      select gross from {{ ref('sales') }} where sold_on > cutoff
    models/by_config.sql: |
      {{ config(sql_header='DECLARE cutoff DATE;') }}
      select gross from {{ ref('sales') }} where sold_on > cutoff
  direct: {by_block.gross: [sales.gross], by_config.gross: [sales.gross]}
  only_rows: {recent: [sales.sold_on]}
  errors: [{code: unknown-column, file: models/recent.sql, text: grss}]

- id: dbt-project-overrides-a-stand-in
  about: dbt's macros and a package's dispatch to the project's own version, though the package is not installed.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    seeds/sales.csv: "id,tenant,salt\n"
    macros/keys.sql: |
      {% macro default__generate_surrogate_key(fields) %}md5({{ fields | join(' || ') }} || tenant){% endmacro %}
      {% macro duckdb__hash(field) %}sha256({{ field }} || salt){% endmacro %}
    models/keyed.sql: |
      select {{ dbt_utils.generate_surrogate_key(['id']) }} as sale_key, {{ dbt.hash('id') }} as hidden
      from {{ ref('sales') }}
  direct: {keyed.sale_key: [sales.id, sales.tenant], keyed.hidden: [sales.id, sales.salt]}

- id: dbt-models-for-other-warehouses
  about: A model that only another adapter builds is read in that dialect, and loses to its twin for the project's own.
  files:
    dbt_project.yml: |
      name: shop
      profile: shop
      models:
        shop:
          lake: {+enabled: "{{ target.type in ['databricks', 'spark'] }}"}
    profiles.yml: "shop: {target: dev, outputs: {dev: {type: postgres}}}"
    seeds/sales.csv: "id,tags,body,gross\n"
    models/tagged.sql: "select tags as tag from {{ ref('sales') }}"
    models/lake/tagged.sql: "select tag from {{ ref('sales') }} lateral view explode(split(`body`, ',')) t as tag"
    models/lake/quoted.sql: "select `gross` from {{ ref('sales') }}"
    models/labelled.sql: |
      {{ config(enabled=var('on', true) and target.type == 'bigquery', tags='x' if true) }}
      select concat("id", body) as label from {{ ref('sales') }}
    models/guarded.sql: |
      {% if target.type == 'bigquery' %} select concat("id", body) as label from {{ ref('sales') }} {% endif %}
    models/reader.sql: "select tag from {{ ref('tagged') }}"
  direct: {quoted.gross: [sales.gross], labelled.label: [sales.body], guarded.label: [sales.body]}
  origins: {reader.tag: [sales.tags]}
  warnings: []

- id: dbt-portable-sql-takes-the-branch-for-postgres
  about: The other branch may be for warehouses that are less like DuckDB.
  files:
    dbt_project.yml: "name: shop"
    seeds/sales.csv: "town\n"
    models/coastal.sql: |
      select town from {{ ref('sales') }}
      where town = '{{ "L'Escala" | replace("'", "\\'" if target.type != "postgres" else "''") }}'
  direct: {coastal.town: [sales.town]}
  warnings: []

- id: dbt-variable-to-be-filled-in
  about: A variable that holds a note in place of a database's name leaves that name unknown.
  dialect: tsql
  files:
    dbt_project.yml: "{name: shop, vars: {erp: Set this in your own project, crm: <your-database>}}"
    models/sales.sql: |
      select s.gross, c.town from {{ var('erp') }}.dbo.sale s join {{ var('crm') }}.dbo.client c on c.id = s.client
  direct: {sales.gross: [dbo.sale.gross], sales.town: [dbo.client.town]}
  warnings: []

- id: dbt-unknown-macro-inside-a-string
  about: What is unknown inside a string or a comment cannot change the columns, so names are still checked.
  dialect: bigquery
  files:
    dbt_project.yml: "name: shop"
    seeds/sales.csv: "gross,sold_on\n"
    macros/day.sql: |
      {% macro day() %}{% if scheduler.is_late() %}2001-01-01{% else %}{{ scheduler.day() }}{% endif %}{% endmacro %}
    models/today.sql: |
      -- It's for {{ day() }}
      select gross, grss as other from {{ ref('sales') }} where sold_on between '{{ day() }}' and "{{ day() }}"
  columns: {today: [gross, other]}
  errors: [{code: unknown-column, text: grss}]

- id: dbt-star-after-added-columns
  about: Over a model that may have more columns, dbt_utils.star lists the known ones, and none that a CTE added.
  dialect: snowflake
  files:
    dbt_project.yml: "name: shop"
    models/sales.sql: "select gross, rebate, town, {{ house.audit_columns() }} from raw.sales"
    models/netted.sql: |
      with widened as (select *, gross - rebate as net from {{ ref('sales') }})
      select {{ dbt_utils.star(ref('sales'), except='[]') }}, net from widened
    models/reader.sql: "select net, town from {{ ref('netted') }}"
  origins: {reader.net: [raw.sales.gross, raw.sales.rebate], reader.town: [raw.sales.town]}
  warnings: []

- id: dbt-expression-listed-as-a-column
  about: YAML may list an expression among the columns, to test it.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    models/lines.sql: "select 1 as sale, 2 as line"
    models/schema.yml: |
      models: [{name: lines, columns: [{name: "concat(sale, line)"}, {name: "sale || line"}, {name: lin}]}]
  warnings: [unknown-column]

- id: jinja-optional-clause
  about: A clause in Metabase's double brackets counts.
  dialect: postgres
  files:
    schema.sql: "CREATE TABLE sales (gross numeric, town text, grid int[]);"
    report.sql: "SELECT gross FROM sales WHERE grid <> ARRAY[[1], [2]] [[AND town = {{town}}]]"
  only_rows: {report: [sales.grid, sales.town]}

- id: dbt-config-from-yaml
  about: config.get sees the project's folders, then the model's YAML, then the template, and meta adds up.
  dialect: duckdb
  files:
    dbt_project.yml: |
      name: shop
      vars: {levy: tax}
      models:
        shop:
          +materialized: table
          +measure: rebate
          +meta: {levy: "{{ var('levy') }}"}
          marts: {measure: gross, +key: rebate}
    seeds/sales.csv: "id,gross,rebate,tax\n"
    models/marts/schema.yml: "models: [{name: totals, config: {key: id, meta: {owner: finance}}}]"
    models/marts/totals.sql: |
      select {{ config.get('measure') }} as total, {{ config.require('key') }} as sale,
             {{ config.meta_get('levy') }} as levy, grss as other
      from {{ ref('sales') }} {% if model.config.materialized == 'by_period' %} where __PERIOD__ {% endif %}
  direct: {totals.total: [sales.gross], totals.sale: [sales.id], totals.levy: [sales.tax]}
  errors: [{code: unknown-column, text: grss}]

- id: dbt-branch-for-another-materialization
  about: A branch on a setting that nothing gives may hold text that only some materialization understands.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    seeds/sales.csv: "gross\n"
    models/totals.sql: |
      select gross from {{ ref('sales') }}
      {% if model.config.materialized == 'by_period' %} where __PERIOD__ {% endif %}
  direct: {totals.gross: [sales.gross]}

- id: dbt-star-in-a-join
  about: dbt_utils.star over a table of unknown columns gives none of the tables that are joined to it.
  dialect: postgres
  files:
    dbt_project.yml: "name: shop"
    seeds/zones.csv: "zone,area\n"
    models/sources.yml: "sources: [{name: raw, tables: [{name: sales}]}]"
    models/plain.sql: |
      select {{ dbt_utils.star(source('raw', 'sales')) }}, area
      from {{ source('raw', 'sales') }} left join {{ ref('zones') }} on zone = region
    models/aliased.sql: |
      select {{ dbt_utils.star(source('raw', 'sales')) }}, area from {{ source('raw', 'sales') }} as s, {{ ref('zones') }}
    models/reader.sql: "select p.area, a.area as again, p.town, a.zone from {{ ref('plain') }} p, {{ ref('aliased') }} a"
  origins:
    reader.area: [zones.area]
    reader.again: [zones.area]
    reader.town: [raw.sales.town]
    reader.zone: [raw.sales.zone]

- id: dbt-unknown-macro-opens-the-ctes
  about: A model may carry on a WITH clause that an unknown macro starts.
  dialect: snowflake
  files:
    dbt_project.yml: "name: shop"
    seeds/sales.csv: "gross\n"
    models/totals.sql: |
      {{ house.imports(['rates']) }}
      , summed as (select sum(gross) as total from {{ ref('sales') }})
      select total from summed
  direct: {totals.total: [sales.gross]}
  warnings: []

- id: dbt-calendar-from-a-package
  about: The calendar of dbt_date has its columns, though the package is not installed.
  dialect: duckdb
  files:
    dbt_project.yml: "name: shop"
    seeds/sales.csv: "sold_on\n"
    models/days.sql: "{{ dbt_date.get_date_dimension('2001-01-01', '2002-01-01') }}"
    models/ages.sql: |
      select month_name, {{ dbt_date.periods_since('sold_on', period_name='week') }} as age, month_nme as other
      from {{ ref('sales') }} join {{ ref('days') }} on date_day = sold_on
      where sold_on > {{ dbt_date.n_months_ago(3) }}
  direct: {ages.month_name: [days.month_name], ages.age: [sales.sold_on]}
  errors: [{code: unknown-column, text: month_nme}]
  warnings: []

- id: include-counts-in-its-includer
  about: An included file sees its includer's names and CTEs. Names are found beside the file, then further up.
  dialect: postgres
  files:
    tables.sql: CREATE TABLE trips (id int, km int, fare int);
    marts/fares.sql: |
      {% set measure = 'km' %}
      CREATE VIEW fares AS WITH long_trips AS (SELECT * FROM trips)
      {% include 'parts/body.sql' %}
    marts/parts/body.sql: |
      SELECT {{ measure }} AS size, {% include 'shared/columns.j2' %} {% include 'extra.sql' ignore missing %} FROM long_trips
    shared/columns.j2: "{% for c in ['id', 'fare'] %}{% include 'one.sql' %}{{ ',' if not loop.last }}{% endfor %}"
    shared/one.sql: "{{ c }} AS trip_{{ c }}"
  columns: {fares: [size, trip_id, trip_fare]}
  direct: {fares.size: [trips.km], fares.trip_fare: [trips.fare]}
  absent: [long_trips]
  warnings: []

- id: include-mistake-is-marked-once-where-it-is-written
  dialect: postgres
  files:
    headwater.toml: |
      variables = {db = "public"}
      [[rewrite]]
      pattern = "PICK"
      replace = "SELECT"
    tables.sql: CREATE TABLE trips (id int, km int);
    a.sql: "CREATE VIEW ${db}.a AS {% include ['none.sql', 'parts/' ~ 'body.sql'] %}"
    b.sql: "CREATE VIEW b AS {% include 'parts/body.sql' %} WHERE kms > 0"
    parts/body.sql: PICK id, miles FROM ${db}.trips
  errors:
    - {code: unknown-column, file: parts/body.sql, text: miles}
    - {code: unknown-column, file: b.sql, text: kms}

- id: include-of-whole-statements-defines-them-once
  dialect: postgres
  files:
    main.sql: "{% include 'steps/make.sql' %} {% include 'steps/trim.sql' %}"
    steps/make.sql: CREATE TABLE t (a int, b int); CREATE VIEW v AS SELECT a FROM t;
    steps/trim.sql: ALTER TABLE t DROP COLUMN b;
    steps/reader.sql: CREATE VIEW w AS SELECT a FROM v;
  columns: {t: [a]}
  certainty: {w.a <- t.a: proven}
  warnings: []

- id: include-in-each-arm
  dialect: bigquery
  files:
    stock.sql: |
      CREATE VIEW stock AS
      {% if site == 'old' or site == 'both' %}{% include './old/stock.sql' %}{% endif %}
      {% if site == 'both' %} UNION ALL {% endif %}
      {% if site == 'new' or site == 'both' %}{% include './new/stock.sql' %}{% endif %}
    old/stock.sql: SELECT qty AS amount FROM bins
    new/stock.sql: SELECT units AS amount FROM shelves
    total.sql: SELECT amount FROM stock
  origins: {total.amount: [bins.qty, shelves.units]}
  warnings: []

- id: import-expands-macros
  dialect: postgres
  files:
    lib/money.sql: |
      {% import 'base.sql' as base %}
      {% set rate = 'vat' %}
      {% macro gross(x) %}{{ base.cents(x) }} * {{ rate }}{% endmacro %}
      {% macro origin() %}{% include 'origin.tpl' %}{% endmacro %}
    lib/base.sql: "{% macro cents(x) %}{{ x }} / 100{% endmacro %}"
    lib/origin.tpl: FROM bills
    jobs/v.sql: |
      {% import 'lib/money.sql' as money %}{% from '../lib/base.sql' import cents as units %}
      CREATE VIEW v AS SELECT {{ money.gross('net') }} AS gross, {{ units('tip') }} AS tip {{ money.origin() }}
  direct: {v.gross: [bills.net, bills.vat], v.tip: [bills.tip]}
  warnings: []

- id: include-cycle-ends
  dialect: postgres
  files:
    a.sql: "CREATE VIEW a AS SELECT x FROM t; {% include 'b.sql' %}"
    b.sql: "CREATE VIEW b AS SELECT y FROM t; {% include 'a.sql' %}"
  direct: {a.x: [t.x], b.y: [t.y]}

- id: include-that-is-not-reached-gets-no-errors
  dialect: postgres
  files:
    headwater.toml: variables = {full = false}
    a.sql: "SELECT 1 AS one; {% if full %}{% include 'b.sql' %}{% endif %}"
    b.sql: SELECT times FROM (SELECT 1 AS x) s

- id: arms-of-a-column-list
  about: The table has the columns of either arm. An INSERT by position fills the version that it fits.
  dialect: snowflake
  files:
    t.sql: |
      CREATE TABLE t (id int, {% if wide %} lat int, lon int, {% elif named %} town text, {% endif %} total int);
      INSERT INTO t SELECT a, b, c, d FROM four;
    load.sql: |
      INSERT INTO t SELECT a, b, c FROM three;
      SELECT lat, town, tonw FROM t;
  direct: {t.total: [four.d, three.c], t.town: [three.b], t.lon: [four.c]}
  errors: [{code: unknown-column, text: tonw}]

- id: arms-of-alter-stay-in-order
  dialect: postgres
  files:
    t.sql: |
      CREATE TABLE t (id int, a int, b int);
      ALTER TABLE t {% if x %} ADD COLUMN p int {% else %} ADD COLUMN q int {% endif %};
      {% if x %} ALTER TABLE t DROP COLUMN a; {% else %} ALTER TABLE t RENAME COLUMN b TO c; {% endif %}
      CREATE VIEW v AS SELECT p, q, a, b, c FROM t;
      INSERT INTO t SELECT 1, 2, 3;
  warnings: []

- id: arms-of-a-routine
  dialect: postgres
  files:
    p.sql: |
      CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO u (x) SELECT {% if y %} a {% else %} b {% endif %} FROM t;
      END $$;
  direct: {u.x: [t.a, t.b]}

- id: go-arms-all-count
  about: Blocks with one test take the same side, and a later arm still sees the script's temporary tables.
  dialect: postgres
  files:
    a.sql: |
      CREATE TABLE t (a int, b int, c int, d int);
      CREATE TABLE s (e int);
      CREATE TEMP TABLE stage AS SELECT * FROM t;
      INSERT INTO u (x) SELECT
        {{if eq .k 1}} a {{else if eq .k 2}} {{if .deep}} b {{else}} c {{end}} {{else}} d {{end}} FROM stage;
      DROP TABLE stage;
      CREATE VIEW v AS SELECT {{if .own}} t.a {{else}} s.e {{end}} AS y FROM {{if not .own}} s {{else}} t {{end}};
      CREATE TABLE w (id int, {{if .own}} p int {{else}} q int {{end}});
      SELECT p, q FROM w;
  origins: {u.x: [t.a, t.b, t.c, t.d], v.y: [t.a, s.e]}
  warnings: []

- id: sqlrender-arms-all-count
  dialect: tsql
  files:
    a.sql: |
      SELECT {@exact} ? {t.a} : {t.b} AS x INTO u FROM t;
  direct: {u.x: [t.a, t.b]}
  warnings: []
