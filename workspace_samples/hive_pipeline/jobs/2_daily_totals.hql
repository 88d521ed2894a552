-- One scan fills two tables.
FROM staging.listens l
INSERT OVERWRITE TABLE ${mart}.artist_daily PARTITION (day = '${day}')
    SELECT l.artist, COUNT(DISTINCT l.listener_id), SUM(l.minutes)
    WHERE l.day = '${day}'
    GROUP BY l.artist
INSERT OVERWRITE TABLE ${mart}.country_daily PARTITION (day = '${day}')
    SELECT l.country, AVG(IF(l.is_complete, 1, 0))
    WHERE l.day = '${day}'
    GROUP BY l.country;
