CREATE EXTERNAL TABLE logs.plays (
    listener_id  BIGINT,
    track_id     BIGINT,
    seconds      INT COMMENT 'How long the track was heard',
    device       STRUCT<os: STRING, country: STRING>
)
PARTITIONED BY (day STRING)
STORED AS PARQUET
LOCATION '/data/logs/plays';

CREATE TABLE catalog.tracks (
    track_id  BIGINT,
    artist    STRING,
    length_s  INT,
    genres    ARRAY<STRING>
)
STORED AS ORC;

CREATE TABLE staging.listens (
    listener_id  BIGINT,
    artist       STRING,
    genres       ARRAY<STRING>,
    minutes      DOUBLE,
    is_complete  BOOLEAN
)
PARTITIONED BY (day STRING, country STRING)
STORED AS ORC;

CREATE TABLE mart.artist_daily (artist STRING, listeners BIGINT, minutes DOUBLE)
PARTITIONED BY (day STRING);

CREATE TABLE mart.country_daily (country STRING, completion_rate DOUBLE)
PARTITIONED BY (day STRING);

CREATE TABLE mart.genre_daily (genre STRING, minutes DOUBLE)
PARTITIONED BY (day STRING);
