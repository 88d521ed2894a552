SET hive.exec.dynamic.partition.mode = nonstrict;

-- The day is a static partition. The country is a dynamic one, filled from the last column.
INSERT OVERWRITE TABLE staging.listens PARTITION (day = '${day}', country)
SELECT
    p.listener_id,
    t.artist,
    t.genres,
    p.seconds / 60.0,
    p.seconds >= 0.9 * t.length_s,
    UPPER(p.device.country)
FROM logs.plays p
JOIN catalog.tracks t ON t.track_id = p.track_id
WHERE p.day = '${day}' AND p.seconds >= 30;
