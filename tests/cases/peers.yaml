# Behaviour that other lineage tools document: General SQL Parser (gsp-), sql2lineage, and a Hive lineage tool (hive-).

- id: gsp-value-flow-and-row-impact
  about: An aggregate load keeps the columns that give values apart from those that join and filter.
  dialect: tsql
  files:
    load.sql: |
      INSERT INTO report.driver_pay (driver_key, display_name, fares)
      SELECT d.driver_id, d.surname + ', ' + d.given_name, SUM(CAST(t.fare AS money))
      FROM fleet.drivers AS d
      INNER JOIN fleet.trips AS t ON t.driver_ref = d.driver_id
      WHERE t.outcome <> 'CANCELLED'
      GROUP BY d.driver_id, d.surname, d.given_name;
  direct:
    report.driver_pay.driver_key: [fleet.drivers.driver_id]
    report.driver_pay.display_name: [fleet.drivers.surname, fleet.drivers.given_name]
    report.driver_pay.fares: [fleet.trips.fare]
  indirect: {report.driver_pay.display_name: [], report.driver_pay.fares: []}
  rows: {report.driver_pay: [fleet.drivers.driver_id, fleet.trips.driver_ref, fleet.trips.outcome, fleet.drivers.surname]}
  certainty: {report.driver_pay.fares <- fleet.trips.fare: proven}

- id: gsp-insert-by-position
  about: INSERT maps by position to its column list, or to the table's own order, and two loads add up.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE drivers (given_name text, surname text);
      CREATE TABLE riders (given_name text, surname text, city text);
      CREATE TABLE people (surname text, given_name text, city text);
    drivers_load.sql: |
      INSERT INTO people (given_name, surname) SELECT surname, given_name FROM drivers;
    riders_load.sql: |
      INSERT INTO people SELECT * FROM riders;
  columns: {people: [surname, given_name, city]}
  direct:
    people.surname: [drivers.given_name, riders.given_name]
    people.given_name: [drivers.surname, riders.surname]
    people.city: [riders.city]

- id: gsp-create-table-as-through-expressions
  about: Values are followed through functions, casts, a scalar subquery and a set operator.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE drivers (driver_id int, nickname text, surname text);
      CREATE TABLE trips (driver_ref int, dropoff text);
      CREATE TABLE couriers (label text, depot text);
    build.sql: |
      CREATE TABLE roster AS
      SELECT upper(CAST(coalesce(d.nickname, d.surname) AS varchar(40))) AS label,
             (SELECT max(t.dropoff) FROM trips t WHERE t.driver_ref = d.driver_id) AS place
      FROM drivers d
      UNION ALL
      SELECT label, depot FROM couriers;
  columns: {roster: [label, place]}
  direct:
    roster.label: [drivers.nickname, drivers.surname, couriers.label]
    roster.place: [trips.dropoff, couriers.depot]
  indirect: {roster.place: [trips.driver_ref, drivers.driver_id]}

- id: gsp-select-into
  about: SELECT INTO makes a table, with T-SQL's `alias = expression` names.
  dialect: tsql
  files:
    tables.sql: |
      CREATE TABLE fleet.trips (trip_id int, fare money, tip money, outcome varchar(10));
    archive.sql: |
      SELECT t.trip_id, takings = ISNULL(t.fare, 0) + t.tip
      INTO [report].[Paid Trips]
      FROM fleet.trips t WITH (NOLOCK)
      WHERE t.outcome = 'DONE';
  columns: {report.Paid Trips: [trip_id, takings]}
  direct: {report.Paid Trips.takings: [fleet.trips.fare, fleet.trips.tip]}
  rows: {report.Paid Trips: [fleet.trips.outcome]}

- id: gsp-update-through-alias
  about: The target of a T-SQL UPDATE may be an alias from its FROM clause.
  dialect: tsql
  files:
    tables.sql: |
      CREATE TABLE dbo.drivers (driver_id int, zone_code char(3), zone_name varchar(40));
      CREATE TABLE dbo.zones (code char(3), title varchar(40), retired bit);
    fix.sql: |
      UPDATE d SET d.zone_name = z.title
      FROM dbo.drivers d JOIN dbo.zones z ON z.code = d.zone_code
      WHERE z.retired = 0;
  direct: {dbo.drivers.zone_name: [dbo.zones.title], dbo.drivers.zone_code: []}
  rows: {dbo.drivers: [dbo.zones.code, dbo.zones.retired]}

- id: gsp-merge
  about: Both arms of a MERGE give values; its ON and WHEN tests only decide rows.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE feed (vin int, first_plate text, new_plate text, sold boolean, approved boolean);
      CREATE TABLE cars (car_id int, plate text);
    merge.sql: |
      MERGE INTO cars c
      USING (SELECT vin AS k, first_plate, new_plate, sold, approved FROM feed) f ON f.k = c.car_id
      WHEN MATCHED AND NOT f.sold THEN DELETE
      WHEN MATCHED THEN UPDATE SET plate = f.new_plate
      WHEN NOT MATCHED AND f.approved THEN INSERT (plate, car_id) VALUES (f.first_plate, f.k);
  direct: {cars.plate: [feed.first_plate, feed.new_plate], cars.car_id: [feed.vin]}
  rows: {cars: [feed.vin, feed.sold, feed.approved]}

- id: gsp-insert-exec-of-plain-procedure
  about: A procedure's SELECT is its result, and INSERT … EXEC loads it by position as proven lineage.
  dialect: tsql
  files:
    a_load.sql: |
      CREATE PROCEDURE dbo.snapshot_fares AS
      BEGIN
        INSERT INTO dbo.fare_history (ref, amount) EXEC dbo.list_fares @zone = 'N';
      END;
    b_list.sql: |
      CREATE PROCEDURE dbo.list_fares @zone char(1) AS
      BEGIN
        SELECT trip_id, fare + tip AS takings FROM dbo.trips WHERE zone = @zone;
      END;
  columns: {dbo.list_fares: [trip_id, takings]}
  direct: {dbo.fare_history.amount: [dbo.list_fares.takings]}
  origins: {dbo.fare_history.ref: [dbo.trips.trip_id], dbo.fare_history.amount: [dbo.trips.fare, dbo.trips.tip]}
  rows: {dbo.list_fares: [dbo.trips.zone]}
  certainty: {dbo.fare_history.amount <- dbo.trips.fare: proven}

- id: gsp-passthrough
  about: The input query of an external script maps to WITH RESULT SETS by position, as assumed lineage.
  dialect: tsql
  files:
    predict.sql: &predict |
      CREATE PROCEDURE ml.predict_wear AS
      BEGIN
        EXECUTE sp_execute_external_script
          @language = N'Python',
          @script = N'import pandas as pd
      frame = InputDataSet.dropna(); print(''scoring'')
      OutputDataSet = frame',
          @input_data_1 = N'SELECT car_id, mileage FROM fleet.cars WHERE state = ''ACTIVE'''
        WITH RESULT SETS ((vehicle int NOT NULL, wear float));
      END;
  columns: {ml.predict_wear: [vehicle, wear]}
  direct: {ml.predict_wear.vehicle: [fleet.cars.car_id], ml.predict_wear.wear: [fleet.cars.mileage]}
  rows: {ml.predict_wear: [fleet.cars.state]}
  certainty: {ml.predict_wear.wear <- fleet.cars.mileage: assumed}

- id: gsp-passthrough-through-wrapper
  about: INSERT … EXEC of a scoring procedure reaches the base table, and the whole chain stays assumed.
  dialect: tsql
  files:
    load.sql: &load_wear |
      CREATE PROCEDURE ml.store_wear AS
      BEGIN
        INSERT INTO ml.wear_scores (car_key, score)
        EXEC ml.predict_wear;
      END;
    predict.sql: *predict
    view.sql: |
      CREATE VIEW ml.worn AS SELECT s.score * 100 AS percent_worn FROM ml.wear_scores s;
  origins: {ml.wear_scores.car_key: [fleet.cars.car_id], ml.worn.percent_worn: [fleet.cars.mileage]}
  certainty:
    ml.wear_scores.score <- fleet.cars.mileage: assumed
    ml.worn.percent_worn <- fleet.cars.mileage: assumed
    ml.worn.percent_worn <- ml.wear_scores.score: proven

- id: gsp-passthrough-direct-insert
  about: INSERT … EXEC may call the external script itself, with its parameters in any order.
  dialect: tsql
  files:
    load.sql: |
      INSERT INTO ml.demand (area, forecast)
      EXEC sys.sp_execute_external_script
        @input_data_1 = N'SELECT z.title, SUM(t.fare) AS fares FROM fleet.trips t
                          JOIN fleet.zones z ON z.code = t.zone_code GROUP BY z.title',
        @language = N'R',
        @script = N'OutputDataSet <- smooth_demand(InputDataSet);'
      WITH RESULT SETS ((zone_title nvarchar(40), expected decimal(12, 2)));
  origins: {ml.demand.area: [fleet.zones.title], ml.demand.forecast: [fleet.trips.fare]}
  certainty: {ml.demand.forecast <- fleet.trips.fare: assumed}

- id: gsp-passthrough-switched-off
  about: With the assumption off, lineage stops at the script and the load of its result remains.
  dialect: tsql
  files:
    headwater.toml: |
      assume_external_script_passthrough = false
    load.sql: *load_wear
    predict.sql: *predict
  columns: {ml.predict_wear: [vehicle, wear]}
  direct: {ml.predict_wear.vehicle: [], ml.predict_wear.wear: [], ml.wear_scores.score: [ml.predict_wear.wear]}

- id: gsp-passthrough-star
  about: A star input is declined over an undefined table and mapped over a declared one of the right width.
  dialect: tsql
  files:
    tables.sql: |
      CREATE TABLE fleet.tyres (tyre_id int, tread float);
    procedures.sql: |
      CREATE PROCEDURE ml.unknown_width AS
      EXEC sp_execute_external_script @language = N'Python', @script = N'OutputDataSet = run(InputDataSet)',
        @input_data_1 = N'SELECT * FROM fleet.cars'
      WITH RESULT SETS ((car_id int, mileage float));
      GO
      CREATE PROCEDURE ml.known_width AS
      EXEC sp_execute_external_script @language = N'Python', @script = N'OutputDataSet = run(InputDataSet)',
        @input_data_1 = N'SELECT * FROM fleet.tyres'
      WITH RESULT SETS ((tyre int, grip float));
      GO
  columns: {ml.unknown_width: [car_id, mileage], ml.known_width: [tyre, grip]}
  direct: {ml.unknown_width.car_id: [], ml.unknown_width.mileage: [], ml.known_width.grip: [fleet.tyres.tread]}
  certainty: {ml.known_width.grip <- fleet.tyres.tread: assumed}

- id: gsp-passthrough-width-differs
  about: A result wider than the input is declined even where names agree, and is no error.
  dialect: tsql
  files:
    predict.sql: |
      CREATE PROCEDURE ml.add_risk AS
      EXEC sp_execute_external_script @language = N'Python', @script = N'OutputDataSet = InputDataSet.assign(risk=0.5)',
        @input_data_1 = N'SELECT car_id, mileage FROM fleet.cars'
      WITH RESULT SETS ((car_id int, mileage float, risk float));
  columns: {ml.add_risk: [car_id, mileage, risk]}
  direct: {ml.add_risk.car_id: [], ml.add_risk.mileage: [], ml.add_risk.risk: []}

- id: gsp-passthrough-input-not-constant
  about: An input query held in a parameter is declined; the parameter's default is not its value.
  dialect: tsql
  files:
    predict.sql: |
      CREATE PROCEDURE ml.score_any @query nvarchar(max) = N'SELECT car_id, mileage FROM fleet.cars' AS
      BEGIN
        EXEC sp_execute_external_script @language = N'Python', @script = N'OutputDataSet = run(InputDataSet)',
          @input_data_1 = @query
        WITH RESULT SETS ((car_id int, wear float));
      END;
  columns: {ml.score_any: [car_id, wear]}
  direct: {ml.score_any.car_id: [], ml.score_any.wear: []}

- id: sql2lineage-cte-chain
  about: A chain of CTEs is looked through, and a computed column keeps its own name.
  checked: duckdb
  dialect: duckdb
  files:
    tables.sql: |
      CREATE SCHEMA landing;
      CREATE TABLE landing.parcels (parcel_id int, sender text, grams int);
    heavy.sql: |
      CREATE TABLE heavy_parcels AS
      WITH weighed AS (SELECT parcel_id, sender, grams / 1000.0 AS kilos FROM landing.parcels),
           kept AS (SELECT sender, kilos, parcel_id FROM weighed WHERE kilos > 0)
      SELECT * FROM kept;
  columns: {heavy_parcels: [sender, kilos, parcel_id]}
  direct: {heavy_parcels.kilos: [landing.parcels.grams], heavy_parcels.sender: [landing.parcels.sender]}
  rows: {heavy_parcels: [landing.parcels.grams]}

- id: sql2lineage-with-before-create
  about: CTEs written ahead of CREATE TABLE … AS, as sql2lineage accepts them, belong to its query.
  dialect: bigquery
  files:
    heavy.sql: |
      WITH weighed AS (
        SELECT parcel_id, grams / 1000 AS kilos FROM landing.parcels
      ),
      kept AS (
        SELECT kilos, parcel_id FROM weighed
      )
      CREATE TABLE shipping.heavy_parcels AS
      SELECT * FROM kept;
  columns: {shipping.heavy_parcels: [kilos, parcel_id]}
  direct: {shipping.heavy_parcels.kilos: [landing.parcels.grams]}

- id: sql2lineage-rewrite-write-truncate
  about: A rewrite turns a write disposition into DDL before parsing.
  dialect: bigquery
  files:
    headwater.toml: |
      [[rewrite]]
      pattern = '(\w+\.\w+):WRITE_TRUNCATE:'
      replace = 'CREATE OR REPLACE TABLE \1 AS'
    job.sql: |
      shipping.weights:WRITE_TRUNCATE:
      SELECT parcel_id, grams / 1000 AS kilos FROM landing.parcels;

      WITH sums AS (SELECT SUM(kilos) AS cargo FROM shipping.weights)
      shipping.totals:WRITE_TRUNCATE:
      SELECT * FROM sums;
  columns: {shipping.weights: [parcel_id, kilos], shipping.totals: [cargo]}
  direct: {shipping.totals.cargo: [shipping.weights.kilos]}
  origins: {shipping.totals.cargo: [landing.parcels.grams]}

- id: sql2lineage-several-rewrites
  about: Several rewrites apply, with named groups and empty replacements, and errors keep their own line.
  dialect: bigquery
  files:
    headwater.toml: |
      [[rewrite]]
      pattern = '(?P<table>\w+\.\w+):WRITE_APPEND:'
      replace = 'INSERT INTO \g<table>'

      [[rewrite]]
      pattern = '\w+\.\w+:DELETE:\n'
      replace = ''
    tables.sql: |
      CREATE TABLE landing.parcels (parcel_id INT64, grams INT64);
      CREATE TABLE shipping.log (ref INT64, mass INT64);
    job.sql: |
      shipping.log:DELETE:
      DELETE FROM shipping.log WHERE ref IS NULL;

      shipping.log:WRITE_APPEND:
      SELECT parcel_id, grams FROM landing.parcels;

      CREATE VIEW shipping.typo AS SELECT gramz FROM landing.parcels;
  direct: {shipping.log.ref: [landing.parcels.parcel_id], shipping.log.mass: [landing.parcels.grams]}
  errors: [{code: unknown-column, file: job.sql, text: gramz}]

- id: sql2lineage-built-struct
  about: A struct built in a CTE has all its sources, and each field read from it has only its own.
  dialect: bigquery
  files:
    labels.sql: |
      WITH packed AS (
        SELECT p.parcel_id, STRUCT(d.street, d.town, UPPER(d.postcode) AS code) destination
        FROM landing.parcels p JOIN landing.doors d ON d.door_id = p.door_ref
      )
      SELECT *, destination.town, packed.destination.code AS sort_code FROM packed;
  columns: {labels: [parcel_id, destination, town, sort_code]}
  direct:
    labels.destination: [landing.doors.street, landing.doors.town, landing.doors.postcode]
    labels.town: [landing.doors.town]
    labels.sort_code: [landing.doors.postcode]

- id: sql2lineage-struct-star
  about: A star over a built struct gives one column for each field, nested fields included.
  checked: duckdb
  dialect: duckdb
  files:
    tables.sql: |
      CREATE TABLE doors (street text, town text, lat text, lon text);
    v.sql: |
      CREATE VIEW v AS
      WITH packed AS (SELECT {'road': street, 'place': town, 'geo': {'north': lat, 'east': lon}} AS door FROM doors)
      SELECT door.*, door.geo.east AS easting FROM packed;
  columns: {v: [road, place, geo, easting]}
  direct: {v.road: [doors.street], v.place: [doors.town], v.geo: [doors.lat, doors.lon], v.easting: [doors.lon]}

- id: sql2lineage-struct-override
  about: The structs setting gives the fields of a struct column that no file declares.
  dialect: bigquery
  files:
    headwater.toml: |
      [structs]
      "landing.parcels.destination" = ["street", "town", "postcode"]
    v.sql: |
      CREATE VIEW shipping.doors AS SELECT p.parcel_id, p.destination.* FROM landing.parcels p;
  columns: {shipping.doors: [parcel_id, street, town, postcode]}
  direct: {shipping.doors.town: [landing.parcels.destination], shipping.doors.postcode: [landing.parcels.destination]}

- id: sql2lineage-struct-without-override
  about: With no override, a struct of an undefined table and a field of it both come from that column.
  dialect: bigquery
  files:
    v.sql: |
      CREATE VIEW shipping.doors AS SELECT p.destination, p.destination.town FROM landing.parcels p;
  columns: {shipping.doors: [destination, town]}
  direct: {shipping.doors.destination: [landing.parcels.destination], shipping.doors.town: [landing.parcels.destination]}

- id: sql2lineage-unnest
  about: Elements of an unnested array, and their fields, come from the array column.
  dialect: bigquery
  files:
    tables.sql: |
      CREATE TABLE landing.parcels (
        parcel_id INT64, tags ARRAY<STRING>, scans ARRAY<STRUCT<depot STRING, scanned_at TIMESTAMP>>);
    v.sql: |
      CREATE VIEW shipping.scans AS
      SELECT parcel_id, tag, s.depot, scanned_at
      FROM landing.parcels p, UNNEST(p.tags) AS tag
      CROSS JOIN UNNEST(scans) s;
  columns: {shipping.scans: [parcel_id, tag, depot, scanned_at]}
  direct:
    shipping.scans.tag: [landing.parcels.tags]
    shipping.scans.depot: [landing.parcels.scans]
    shipping.scans.scanned_at: [landing.parcels.scans]

- id: hive-static-partition-with-placeholders
  about: A static partition takes no select column, and scheduler placeholders with arithmetic are values.
  dialect: hive
  files:
    tables.hql: |
      CREATE TABLE ads_app_return_di (campaign string, medium string, device string) PARTITIONED BY (ds string);
    return.hql: |
      INSERT OVERWRITE TABLE ads_app_return_di PARTITION (ds = ${SYSTEM_BIZDATE})
      SELECT n.campaign_code, n.medium_code, r.device_id
      FROM (SELECT campaign_code, medium_code, device_id FROM dwd_app_install_di WHERE ds = ${yyyyMMdd - 2}) n
      JOIN (SELECT device_id FROM dwd_app_open_di WHERE ds = '${SYSTEM_BIZDATE}') r ON r.device_id = n.device_id;
  columns: {ads_app_return_di: [campaign, medium, device, ds]}
  direct:
    ads_app_return_di.campaign: [dwd_app_install_di.campaign_code]
    ads_app_return_di.device: [dwd_app_open_di.device_id]
    ads_app_return_di.ds: []
  rows:
    ads_app_return_di: [dwd_app_install_di.ds, dwd_app_open_di.ds, dwd_app_install_di.device_id, dwd_app_open_di.device_id]

- id: hive-dynamic-partitions
  about: Dynamic partition columns take the last select columns in order, after any static ones are left out.
  dialect: hive
  files:
    tables.hql: |
      CREATE EXTERNAL TABLE ods.plays (user_id bigint, track string, country string, hh string)
      PARTITIONED BY (ds string)
      ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' STORED AS TEXTFILE LOCATION '/data/plays';
      CREATE TABLE dw.plays_by_land (listener bigint, song string)
      PARTITIONED BY (ds string, land string, hour_of_day string) STORED AS ORC;
    load.hql: |
      SET hive.exec.dynamic.partition.mode=nonstrict;
      INSERT OVERWRITE TABLE dw.plays_by_land PARTITION (ds = '${SYSTEM_BIZDATE}', land, hour_of_day)
      SELECT user_id, track, upper(country), hh FROM ods.plays WHERE ds = '${SYSTEM_BIZDATE}'
      DISTRIBUTE BY hh;
  columns: {dw.plays_by_land: [listener, song, ds, land, hour_of_day]}
  direct:
    dw.plays_by_land.song: [ods.plays.track]
    dw.plays_by_land.ds: []
    dw.plays_by_land.land: [ods.plays.country]
    dw.plays_by_land.hour_of_day: [ods.plays.hh]
  rows: {dw.plays_by_land: [ods.plays.ds]}

- id: hive-multi-insert
  about: One FROM clause feeds several tables, each through its own select list and filter.
  dialect: hive
  files:
    tables.hql: |
      CREATE TABLE plays (user_id bigint, track string, seconds int, skipped boolean, paid boolean);
      CREATE TABLE skips (song string);
      CREATE TABLE listening (listener bigint, total bigint) PARTITIONED BY (ds string);
    load.hql: |
      FROM (SELECT user_id AS u, track, seconds, skipped FROM plays WHERE paid) p
      INSERT INTO TABLE skips SELECT p.track WHERE p.skipped
      INSERT OVERWRITE TABLE listening PARTITION (ds = '2024-03-01') SELECT p.u, sum(p.seconds) GROUP BY p.u;
  direct: {skips.song: [plays.track], listening.listener: [plays.user_id], listening.total: [plays.seconds]}
  rows: {skips: [plays.paid, plays.skipped], listening: [plays.paid, plays.user_id]}

- id: hive-cte-is-not-a-table
  about: A CTE ahead of INSERT hides a table of the same name and is never a source itself.
  dialect: hive
  files:
    tables.hql: |
      CREATE TABLE recent (track string, n bigint);
      CREATE TABLE plays (track string, user_id bigint) PARTITIONED BY (ds string);
      CREATE TABLE chart (song string, listeners bigint);
    load.hql: |
      WITH recent AS (
        SELECT track, count(DISTINCT user_id) AS n FROM plays WHERE ds >= '${yyyyMMdd - 7}' GROUP BY track
      ), ranked AS (SELECT * FROM recent)
      INSERT OVERWRITE TABLE chart SELECT track, n FROM ranked;
  direct: {chart.song: [plays.track], chart.listeners: [plays.user_id]}
  rows: {chart: [plays.ds]}

- id: hive-filters-and-top-n-are-kept
  about: Subqueries in WHERE, and an ORDER BY with LIMIT, decide rows and are not pruned away.
  dialect: hive
  files:
    top.hql: |
      CREATE TABLE top_tracks STORED AS PARQUET AS
      SELECT t.title
      FROM tracks t
      LEFT SEMI JOIN licences l ON l.track_id = t.track_id
      WHERE t.artist_id NOT IN (SELECT b.artist_id FROM banned b)
      ORDER BY t.play_count DESC
      LIMIT 100;
  columns: {top_tracks: [title]}
  direct: {top_tracks.title: [tracks.title]}
  rows: {top_tracks: [licences.track_id, tracks.track_id, tracks.artist_id, banned.artist_id, tracks.play_count]}

- id: hive-user-defined-functions
  about: A registered function that the analysis has never seen depends on its arguments.
  dialect: hive
  files:
    job.hql: |
      ADD JAR /opt/udf/geo.jar;
      CREATE TEMPORARY FUNCTION ip_to_city AS 'org.example.udf.IpToCity';
      CREATE TABLE dw.listeners AS
      SELECT ip_to_city(client_ip, 'en') AS city,
             shared.mask_pair(phone, get_json_object(extra, '$.salt')) AS masked
      FROM ods.logins;
  columns: {dw.listeners: [city, masked]}
  direct: {dw.listeners.city: [ods.logins.client_ip], dw.listeners.masked: [ods.logins.phone, ods.logins.extra]}

- id: hive-lateral-view
  about: The columns of each LATERAL VIEW come from its function's arguments, through earlier views too.
  dialect: hive
  files:
    tables.hql: |
      CREATE TABLE playlists (owner bigint, track_csv string, props map<string,string>, payload string);
    v.hql: |
      CREATE VIEW flat AS
      SELECT owner, track, kv.prop_value, j.os
      FROM playlists
      LATERAL VIEW explode(split(track_csv, ',')) t AS track
      LATERAL VIEW OUTER explode(props) kv AS prop_key, prop_value
      LATERAL VIEW json_tuple(payload, 'device') d AS device
      LATERAL VIEW json_tuple(d.device, 'os', 'model') j AS os, model;
  columns: {flat: [owner, track, prop_value, os]}
  direct:
    flat.owner: [playlists.owner]
    flat.track: [playlists.track_csv]
    flat.prop_value: [playlists.props]
    flat.os: [playlists.payload]

- id: hive-non-ascii-text
  about: Chinese comments, strings and quoted names are read, and an error after them is placed in characters.
  dialect: hive
  files:
    tables.hql: |
      -- 播放明细；每天一个分区
      CREATE TABLE plays (track string COMMENT '歌曲名称', seconds int COMMENT '时长;单位：秒')
      COMMENT '播放记录' PARTITIONED BY (ds string COMMENT '日期');
    v.hql: |
      CREATE VIEW summary AS
      SELECT track AS `歌曲`, -- 用户's 最爱
             sum(seconds) AS `总时长`
      FROM plays WHERE track <> '未知' GROUP BY track;
      CREATE VIEW typo AS SELECT '🎵🎵 每日播放统计' AS heading, secnds FROM plays;
  columns: {summary: [歌曲, 总时长]}
  direct: {summary.歌曲: [plays.track], summary.总时长: [plays.seconds]}
  errors: [{code: unknown-column, file: v.hql, text: secnds}]

- id: struct-field-across-views
  about: A field of a struct that one view builds is named on the edge of the view that reads it.
  dialect: bigquery
  files:
    v.sql: |
      CREATE TABLE crm.person (id INT64, town STRING, zip STRING);
      CREATE VIEW crm.packed AS SELECT id, STRUCT(town, zip) AS home FROM crm.person;
      CREATE VIEW crm.towns AS SELECT p.home.town FROM crm.packed AS p;
  columns: {towns: [town]}
  edges:
    towns.town <- packed.home: {type: direct, field: town}

- id: hive-insert-into-undeclared-table
  about: With no definition and no column list, the target takes the names of the select list.
  dialect: hive
  files:
    load.hql: |
      INSERT OVERWRITE TABLE returning_visitors PARTITION (dt = ${SYSTEM_BIZDATE})
      SELECT a.channel, b.cookie
      FROM (SELECT channel, cookie FROM first_visits WHERE dt = ${yyyyMMdd - 2}) a
      JOIN (SELECT cookie FROM visits WHERE dt = ${SYSTEM_BIZDATE}) b ON a.cookie = b.cookie;
  direct:
    returning_visitors.channel: [first_visits.channel]
    returning_visitors.cookie: [visits.cookie]
  only_rows: {returning_visitors: [first_visits.dt, first_visits.cookie, visits.dt, visits.cookie]}
  certainty: {returning_visitors.cookie <- visits.cookie: inferred}

- id: gsp-passthrough-is-labelled
  about: The edge that crosses the script says so.
  dialect: tsql
  files:
    score.sql: |
      CREATE TABLE dbo.claims (claim_id INT, amount INT);
      GO
      CREATE PROCEDURE dbo.score_claims AS
      EXEC sp_execute_external_script @language = N'Python', @script = N'OutputDataSet = InputDataSet',
          @input_data_1 = N'SELECT claim_id, amount FROM dbo.claims'
      WITH RESULT SETS ((claim_id INT, risk INT));
  edges:
    score_claims.risk <- claims.amount: {certainty: assumed, via: external_script_passthrough}
