# Behaviour described for LineageX (arXiv:2505.23133), and the faults that a review of it found.

- id: lineagex-running-example
  about: Three views whose files sort against their dependencies, with a join, INTERSECT and w.*.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE customers (customer_id int, full_name text, birth_year int, phone text);
      CREATE TABLE orders (order_no int, customer_id int, placed_on date);
      CREATE TABLE web (customer_id int, seen_on date, url text, signed_in boolean);
    1_profile.sql: &profile |
      CREATE VIEW profile AS
      SELECT c.full_name, c.birth_year, o.order_no, w.*
      FROM customers c
      JOIN orders o ON o.customer_id = c.customer_id
      JOIN confirmed_visits w ON w.visitor = c.customer_id;
    2_confirmed_visits.sql: &confirmed |
      CREATE VIEW confirmed_visits AS
      SELECT k.visitor, k.visit_day, k.visit_url, k.was_member FROM known_visits k
      INTERSECT
      SELECT x.customer_id, x.seen_on, x.url, x.signed_in FROM web x;
    3_known_visits.sql: &known |
      CREATE VIEW known_visits AS
      SELECT c.customer_id AS visitor, w.seen_on AS visit_day, w.url AS visit_url, w.signed_in AS was_member
      FROM customers c
      JOIN web w ON w.customer_id = c.customer_id
      WHERE date_part('year', w.seen_on) >= 2020;
  columns: &example_columns
    profile: [full_name, birth_year, order_no, visitor, visit_day, visit_url, was_member]
    confirmed_visits: [visitor, visit_day, visit_url, was_member]
    known_visits: [visitor, visit_day, visit_url, was_member]
  direct: &example_direct
    profile.full_name: [customers.full_name]
    profile.order_no: [orders.order_no]
    profile.visit_url: [confirmed_visits.visit_url]
    confirmed_visits.visitor: [known_visits.visitor, web.customer_id]
    confirmed_visits.visit_url: [known_visits.visit_url, web.url]
    known_visits.visitor: [customers.customer_id]
    known_visits.visit_day: [web.seen_on]
  origins: &example_origins
    profile.visitor: [customers.customer_id, web.customer_id]
    profile.visit_url: [web.url]
    profile.was_member: [web.signed_in]
  rows: &example_rows
    profile: [customers.customer_id, orders.customer_id, confirmed_visits.visitor]
    confirmed_visits: [known_visits.visitor, known_visits.visit_url, web.customer_id, web.seen_on, web.url, web.signed_in]
    known_visits: [customers.customer_id, web.customer_id, web.seen_on]
  certainty: {profile.visit_url <- web.url: proven}

- id: lineagex-running-example-without-ddl
  about: The same three views give the same lineage with no CREATE TABLE, because the SQL names every owner.
  dialect: postgres
  files:
    1_profile.sql: *profile
    2_confirmed_visits.sql: *confirmed
    3_known_visits.sql: *known
  columns: *example_columns
  direct: *example_direct
  origins: *example_origins
  rows: *example_rows
  certainty: {profile.visit_url <- web.url: proven, profile.full_name <- customers.full_name: proven}

- id: lineagex-query-log-out-of-order
  about: In one log of definitions, a name that no earlier statement defines resolves to the later view.
  dialect: postgres
  files:
    log.sql: |
      CREATE VIEW buyer_pages AS
      SELECT o.order_no, w.* FROM orders o JOIN shared_pages w ON w.who = o.customer_id;

      CREATE VIEW shared_pages AS
      SELECT who, what FROM member_pages INTERSECT SELECT customer_id, url FROM web;

      CREATE VIEW member_pages AS
      SELECT c.customer_id AS who, w.url AS what FROM customers c JOIN web w ON w.customer_id = c.customer_id;
  columns: {buyer_pages: [order_no, who, what]}
  direct: {buyer_pages.what: [shared_pages.what], shared_pages.what: [member_pages.what, web.url]}
  origins: {buyer_pages.who: [customers.customer_id, web.customer_id], buyer_pages.what: [web.url]}

- id: lineagex-contribute-or-reference
  about: Join, filter, grouping and HAVING columns decide rows and give no value; a column can do both.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE customers (customer_id int, city text, segment text, phone text);
      CREATE TABLE orders (order_no int, customer_id int, amount numeric, state text, items int);
    v.sql: |
      CREATE VIEW city_sales AS
      SELECT c.city, sum(o.amount) AS revenue, count(*) AS order_count
      FROM customers c JOIN orders o ON o.customer_id = c.customer_id
      WHERE o.state <> 'void' AND o.amount > 0
      GROUP BY c.city, c.segment
      HAVING max(o.items) > 0;
  columns: {city_sales: [city, revenue, order_count]}
  direct: {city_sales.city: [customers.city], city_sales.revenue: [orders.amount], city_sales.order_count: []}
  indirect: {city_sales.city: [], city_sales.revenue: [], city_sales.order_count: []}
  rows:
    city_sales: [customers.customer_id, orders.customer_id, orders.state, orders.amount, customers.city,
                 customers.segment, orders.items]

- id: lineagex-no-candidate-leak
  about: A column gets the sources of its own expression, not every column that its FROM clause offers.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE customers (customer_id int, given text, family text, phone text);
      CREATE TABLE web (customer_id int, url text, referrer text, signed_in boolean);
    v.sql: |
      CREATE VIEW v AS
      SELECT c.customer_id AS visitor, given || ' ' || family AS who, 'web' AS channel,
             CASE WHEN signed_in THEN url END AS member_url
      FROM customers c JOIN web w ON w.customer_id = c.customer_id;
  columns: {v: [visitor, who, channel, member_url]}
  direct:
    v.visitor: [customers.customer_id]
    v.who: [customers.given, customers.family]
    v.channel: []
    v.member_url: [web.url]
  indirect: {v.visitor: [], v.who: [], v.channel: [], v.member_url: [web.signed_in]}

- id: lineagex-through-ctes-and-subqueries
  about: CTEs and derived tables are looked through, and their filters decide the view's rows.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE customers (customer_id int, full_name text, active boolean);
      CREATE TABLE web (customer_id int, url text, seen_on date);
      CREATE TABLE orders (order_no int, customer_id int);
    v.sql: |
      CREATE VIEW v AS
      WITH live AS (SELECT customer_id AS k, full_name AS label FROM customers WHERE active),
           joined AS (
             SELECT live.*, s.link
             FROM live JOIN (SELECT customer_id AS k, url AS link FROM web WHERE seen_on > DATE '2020-01-01') s
               ON s.k = live.k)
      SELECT label, link FROM joined WHERE k IN (SELECT customer_id FROM orders);
  columns: {v: [label, link]}
  direct: {v.label: [customers.full_name], v.link: [web.url]}
  rows: {v: [customers.active, customers.customer_id, web.customer_id, web.seen_on, orders.customer_id]}

- id: lineagex-union-is-not-all-to-all
  about: Each UNION column takes one value from each branch by position, even where the names cross.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE staff (email text, phone text);
      CREATE TABLE vendors (phone text, email text);
      CREATE TABLE leads (contact text, mobile text);
    v.sql: |
      CREATE VIEW v AS
      SELECT email, phone FROM staff
      UNION SELECT * FROM vendors
      UNION SELECT contact, mobile FROM leads;
  columns: {v: [email, phone]}
  direct:
    v.email: [staff.email, vendors.phone, leads.contact]
    v.phone: [staff.phone, vendors.email, leads.mobile]
  indirect: {v.email: [], v.phone: []}
  rows: {v: [staff.email, staff.phone, vendors.email, vendors.phone, leads.contact, leads.mobile]}

- id: lineagex-intersect-and-except
  about: Both sides of INTERSECT give values by position; the right side of EXCEPT only decides rows.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE flights (origin int, destination int);
      CREATE TABLE trains (origin int, destination int);
      CREATE TABLE closures (from_city int, to_city int);
    v.sql: |
      CREATE VIEW round_trips AS
      (SELECT origin, destination FROM flights INTERSECT SELECT destination, origin FROM trains)
      EXCEPT SELECT from_city, to_city FROM closures;
  columns: {round_trips: [origin, destination]}
  direct:
    round_trips.origin: [flights.origin, trains.destination]
    round_trips.destination: [flights.destination, trains.origin]
  rows:
    round_trips: [flights.origin, flights.destination, trains.origin, trains.destination,
                  closures.from_city, closures.to_city]

- id: lineagex-output-names
  about: Output names come from a view's column list, the first branch, an alias, or the database's own rule.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE web (customer_id int, url text, referrer text);
    v.sql: |
      CREATE VIEW listed (who, link) AS SELECT customer_id AS ignored, url FROM web;
      CREATE VIEW first_branch AS SELECT url AS link FROM web UNION ALL SELECT referrer AS other FROM web;
      CREATE VIEW unaliased AS SELECT web.customer_id::text, lower(url), max(referrer) FROM web GROUP BY 1, 2;
  columns: {listed: [who, link], first_branch: [link], unaliased: [customer_id, lower, max]}
  direct:
    listed.who: [web.customer_id]
    first_branch.link: [web.url, web.referrer]
    unaliased.lower: [web.url]
    unaliased.max: [web.referrer]

- id: lineagex-unqualified-column-of-later-view
  about: Unqualified columns find their owners among views whose files are read later.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE customers (customer_id int, full_name text);
      CREATE TABLE web (customer_id int, url text);
    a_report.sql: |
      CREATE VIEW report AS SELECT label, link FROM people JOIN visits ON person = visitor;
    y_people.sql: |
      CREATE VIEW people AS SELECT customer_id AS person, full_name AS label FROM customers;
    z_visits.sql: |
      CREATE VIEW visits AS SELECT customer_id AS visitor, url AS link FROM web;
  direct: {report.label: [people.label], report.link: [visits.link]}
  rows: {report: [people.person, visits.visitor]}
  certainty: {report.label <- customers.full_name: proven, report.link <- web.url: proven}

- id: lineagex-long-chain
  about: A star is expanded through twenty-four views, each read before the one that it needs.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE web (url text, referrer text);
    v01.sql: CREATE VIEW v01 AS SELECT * FROM v02;
    v02.sql: CREATE VIEW v02 AS SELECT * FROM v03;
    v03.sql: CREATE VIEW v03 AS SELECT * FROM v04;
    v04.sql: CREATE VIEW v04 AS SELECT * FROM v05;
    v05.sql: CREATE VIEW v05 AS SELECT * FROM v06;
    v06.sql: CREATE VIEW v06 AS SELECT * FROM v07;
    v07.sql: CREATE VIEW v07 AS SELECT * FROM v08;
    v08.sql: CREATE VIEW v08 AS SELECT * FROM v09;
    v09.sql: CREATE VIEW v09 AS SELECT * FROM v10;
    v10.sql: CREATE VIEW v10 AS SELECT * FROM v11;
    v11.sql: CREATE VIEW v11 AS SELECT * FROM v12;
    v12.sql: CREATE VIEW v12 AS SELECT * FROM v13;
    v13.sql: CREATE VIEW v13 AS SELECT * FROM v14;
    v14.sql: CREATE VIEW v14 AS SELECT * FROM v15;
    v15.sql: CREATE VIEW v15 AS SELECT * FROM v16;
    v16.sql: CREATE VIEW v16 AS SELECT * FROM v17;
    v17.sql: CREATE VIEW v17 AS SELECT * FROM v18;
    v18.sql: CREATE VIEW v18 AS SELECT * FROM v19;
    v19.sql: CREATE VIEW v19 AS SELECT * FROM v20;
    v20.sql: CREATE VIEW v20 AS SELECT * FROM v21;
    v21.sql: CREATE VIEW v21 AS SELECT * FROM v22;
    v22.sql: CREATE VIEW v22 AS SELECT * FROM v23;
    v23.sql: CREATE VIEW v23 AS SELECT * FROM v24;
    v24.sql: CREATE VIEW v24 AS SELECT referrer AS came_from, url AS link FROM web;
  columns: {v01: [came_from, link]}
  direct: {v01.link: [v02.link]}
  origins: {v01.link: [web.url], v01.came_from: [web.referrer]}

- id: lineagex-diamond
  about: Two routes to one deferred view are not a cycle.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE web (customer_id int, url text, referrer text);
    a_top.sql: |
      CREATE VIEW top AS SELECT l.*, r.came_from, l.link || r.came_from AS hop FROM lefty l JOIN righty r USING (who);
    b_left.sql: |
      CREATE VIEW lefty AS SELECT who, link FROM bottom;
    c_right.sql: |
      CREATE VIEW righty AS SELECT * FROM bottom;
    d_bottom.sql: |
      CREATE VIEW bottom AS SELECT customer_id AS who, url AS link, referrer AS came_from FROM web;
  columns: {top: [who, link, came_from, hop]}
  direct: {top.hop: [lefty.link, righty.came_from]}
  origins: {top.link: [web.url], top.hop: [web.url, web.referrer]}
  rows: {top: [lefty.who, righty.who]}

- id: lineagex-stacked-diamonds
  about: Thirty views that each read the next one twice finish in time, though they hold a billion paths.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE readings (x int, y int);
    d01.sql: CREATE VIEW d01 AS SELECT a.x + b.x AS x FROM d02 a CROSS JOIN d02 b;
    d02.sql: CREATE VIEW d02 AS SELECT a.x + b.x AS x FROM d03 a CROSS JOIN d03 b;
    d03.sql: CREATE VIEW d03 AS SELECT a.x + b.x AS x FROM d04 a CROSS JOIN d04 b;
    d04.sql: CREATE VIEW d04 AS SELECT a.x + b.x AS x FROM d05 a CROSS JOIN d05 b;
    d05.sql: CREATE VIEW d05 AS SELECT a.x + b.x AS x FROM d06 a CROSS JOIN d06 b;
    d06.sql: CREATE VIEW d06 AS SELECT a.x + b.x AS x FROM d07 a CROSS JOIN d07 b;
    d07.sql: CREATE VIEW d07 AS SELECT a.x + b.x AS x FROM d08 a CROSS JOIN d08 b;
    d08.sql: CREATE VIEW d08 AS SELECT a.x + b.x AS x FROM d09 a CROSS JOIN d09 b;
    d09.sql: CREATE VIEW d09 AS SELECT a.x + b.x AS x FROM d10 a CROSS JOIN d10 b;
    d10.sql: CREATE VIEW d10 AS SELECT a.x + b.x AS x FROM d11 a CROSS JOIN d11 b;
    d11.sql: CREATE VIEW d11 AS SELECT a.x + b.x AS x FROM d12 a CROSS JOIN d12 b;
    d12.sql: CREATE VIEW d12 AS SELECT a.x + b.x AS x FROM d13 a CROSS JOIN d13 b;
    d13.sql: CREATE VIEW d13 AS SELECT a.x + b.x AS x FROM d14 a CROSS JOIN d14 b;
    d14.sql: CREATE VIEW d14 AS SELECT a.x + b.x AS x FROM d15 a CROSS JOIN d15 b;
    d15.sql: CREATE VIEW d15 AS SELECT a.x + b.x AS x FROM d16 a CROSS JOIN d16 b;
    d16.sql: CREATE VIEW d16 AS SELECT a.x + b.x AS x FROM d17 a CROSS JOIN d17 b;
    d17.sql: CREATE VIEW d17 AS SELECT a.x + b.x AS x FROM d18 a CROSS JOIN d18 b;
    d18.sql: CREATE VIEW d18 AS SELECT a.x + b.x AS x FROM d19 a CROSS JOIN d19 b;
    d19.sql: CREATE VIEW d19 AS SELECT a.x + b.x AS x FROM d20 a CROSS JOIN d20 b;
    d20.sql: CREATE VIEW d20 AS SELECT a.x + b.x AS x FROM d21 a CROSS JOIN d21 b;
    d21.sql: CREATE VIEW d21 AS SELECT a.x + b.x AS x FROM d22 a CROSS JOIN d22 b;
    d22.sql: CREATE VIEW d22 AS SELECT a.x + b.x AS x FROM d23 a CROSS JOIN d23 b;
    d23.sql: CREATE VIEW d23 AS SELECT a.x + b.x AS x FROM d24 a CROSS JOIN d24 b;
    d24.sql: CREATE VIEW d24 AS SELECT a.x + b.x AS x FROM d25 a CROSS JOIN d25 b;
    d25.sql: CREATE VIEW d25 AS SELECT a.x + b.x AS x FROM d26 a CROSS JOIN d26 b;
    d26.sql: CREATE VIEW d26 AS SELECT a.x + b.x AS x FROM d27 a CROSS JOIN d27 b;
    d27.sql: CREATE VIEW d27 AS SELECT a.x + b.x AS x FROM d28 a CROSS JOIN d28 b;
    d28.sql: CREATE VIEW d28 AS SELECT a.x + b.x AS x FROM d29 a CROSS JOIN d29 b;
    d29.sql: CREATE VIEW d29 AS SELECT a.x + b.x AS x FROM d30 a CROSS JOIN d30 b;
    d30.sql: CREATE VIEW d30 AS SELECT a.x + b.x AS x FROM d31 a CROSS JOIN d31 b;
    d31.sql: CREATE VIEW d31 AS SELECT x + y AS x FROM readings;
  columns: {d01: [x]}
  direct: {d01.x: [d02.x]}
  origins: {d01.x: [readings.x, readings.y]}

- id: lineagex-cycle
  about: Each view of a cycle gets one error; its reader gets none and an unrelated view keeps its lineage.
  dialect: postgres
  files:
    a.sql: |
      CREATE VIEW a AS SELECT * FROM b;
    b.sql: |
      CREATE VIEW b AS SELECT x FROM c;
    c.sql: |
      CREATE VIEW c AS SELECT x FROM a;
    reader.sql: |
      CREATE VIEW reader AS SELECT x FROM a;
    sound.sql: |
      CREATE VIEW sound AS SELECT url FROM web;
  direct: {sound.url: [web.url]}
  errors: [{code: cycle, file: a.sql}, {code: cycle, file: b.sql}, {code: cycle, file: c.sql}]

- id: lineagex-not-cycles
  about: A recursive CTE, a CTE named like its view, and a table loaded from its own view are not cycles.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE customers (customer_id int, referred_by int, full_name text);
      CREATE TABLE queue (job text, retry_job text);
    v.sql: |
      CREATE VIEW referrals AS
      WITH RECURSIVE referrals AS (
        SELECT customer_id, full_name FROM customers WHERE customer_id = 1
        UNION ALL
        SELECT c.customer_id, c.full_name
        FROM customers c JOIN referrals r ON c.referred_by = r.customer_id AND c.customer_id > r.customer_id)
      SELECT full_name FROM referrals;
      CREATE VIEW retries AS SELECT retry_job FROM queue;
      INSERT INTO queue (job) SELECT retry_job FROM retries;
  direct: {referrals.full_name: [customers.full_name], queue.job: [retries.retry_job]}
  origins: {queue.job: [queue.retry_job]}

- id: lineagex-only-possible-owner
  about: With no DDL, a lone table owns its columns, as does the one table that a declared table leaves.
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE customers (customer_id int, full_name text);
    v.sql: |
      CREATE VIEW lone AS SELECT url FROM web WHERE signed_in;
      CREATE VIEW mixed AS
      SELECT full_name, amount FROM customers c JOIN orders o ON o.customer_id = c.customer_id;
  direct: {lone.url: [web.url], mixed.full_name: [customers.full_name], mixed.amount: [orders.amount]}
  rows: {lone: [web.signed_in]}
  certainty:
    lone.url <- web.url: proven
    mixed.full_name <- customers.full_name: proven
    mixed.amount <- orders.amount: proven

- id: lineagex-inferred-from-other-files
  about: Use elsewhere picks the owner of an unqualified column, and a chain through it is only inferred.
  dialect: postgres
  files:
    a_joined.sql: |
      CREATE VIEW joined AS
      SELECT full_name, amount, o.order_no FROM customers c JOIN orders o ON o.customer_id = c.customer_id;
    b_reader.sql: |
      CREATE VIEW reader AS SELECT amount AS spent, order_no FROM joined;
    y_names.sql: |
      CREATE VIEW names AS SELECT full_name FROM customers;
    z_amounts.sql: |
      CREATE VIEW amounts AS SELECT o.amount FROM orders o JOIN web w ON w.customer_id = o.customer_id;
  direct: {joined.full_name: [customers.full_name], joined.amount: [orders.amount]}
  certainty:
    joined.full_name <- customers.full_name: inferred
    joined.amount <- orders.amount: inferred
    reader.spent <- joined.amount: proven
    reader.spent <- orders.amount: inferred
    reader.order_no <- orders.order_no: proven

- id: lineagex-ambiguous-owner
  about: With no evidence each undefined table is a candidate, a declared table is not, and nothing is an error.
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE customers (customer_id int, full_name text);
    v.sql: |
      CREATE VIEW v AS
      SELECT channel
      FROM customers c
      JOIN orders o ON o.customer_id = c.customer_id
      JOIN web w ON w.customer_id = c.customer_id;
    reader.sql: |
      CREATE VIEW reader AS SELECT upper(channel) AS loud FROM v;
  direct: {v.channel: [orders.channel, web.channel]}
  certainty:
    v.channel <- orders.channel: ambiguous
    v.channel <- web.channel: ambiguous
    reader.loud <- web.channel: ambiguous

- id: lineagex-star-over-undefined-table
  about: A star over an undefined table stays a star, and a column read through it reaches that table.
  dialect: postgres
  files:
    v.sql: |
      CREATE VIEW all_orders AS SELECT * FROM orders;
      CREATE VIEW all_web AS SELECT w.* FROM web w;
      CREATE VIEW links AS SELECT url FROM all_web;
  columns: {all_orders: ["*"], links: [url]}
  direct: {"all_orders.*": ["orders.*"], "all_web.*": ["web.*"], links.url: [all_web.url]}
  origins: {links.url: [web.url]}

- id: lineagex-bare-select-files
  about: Files that hold only a query are relations named after the file, and other files can read them.
  dialect: postgres
  files:
    adults.sql: |
      SELECT a.* FROM ages a WHERE a.years >= 18
    ages.sql: |
      SELECT c.customer_id, 2025 - c.birth_year AS years FROM customers c;
      SELECT c.phone FROM customers c;
  columns: {adults: [customer_id, years], ages: [customer_id, years], "ages#2": [phone]}
  direct: {adults.years: [ages.years], "ages#2.phone": [customers.phone]}
  origins: {adults.years: [customers.birth_year]}
  rows: {adults: [ages.years]}

- id: lineagex-bare-select-name-clashes
  about: A query file never reads itself, and a real CREATE of its name is what other files read.
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE web (customer_id int, url text);
    web.sql: |
      SELECT url AS link FROM web;
    orders.sql: |
      SELECT amount * 2 AS doubled FROM orders;
    v.sql: |
      CREATE VIEW v AS SELECT * FROM web;
  columns: {v: [customer_id, url]}
  direct: {v.url: [web.url], orders.doubled: [orders.amount]}

- id: lineagex-errors-behind-deferred-views
  about: Once later views are known, a misspelt and a doubly owned column are errors, each reported once.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE web (customer_id int, url text);
    a_typo.sql: |
      CREATE VIEW typo AS SELECT who, lnik FROM visits;
    b_twice.sql: |
      CREATE VIEW twice AS SELECT link FROM visits a JOIN visits b ON a.who = b.who;
    c_uneven.sql: |
      CREATE VIEW uneven AS SELECT * FROM visits UNION ALL SELECT customer_id FROM web;
    z_visits.sql: |
      CREATE VIEW visits AS SELECT customer_id AS who, url AS link FROM web;
  direct: {visits.link: [web.url]}
  errors:
    - {code: unknown-column, file: a_typo.sql, text: lnik}
    - {code: ambiguous-column, file: b_twice.sql, text: link}
    - {code: column-count, file: c_uneven.sql}
