-- A track's minutes are shared equally among its genres.
INSERT OVERWRITE TABLE ${mart}.genre_daily PARTITION (day = '${day}')
SELECT g.genre, SUM(l.minutes / SIZE(l.genres))
FROM staging.listens l
LATERAL VIEW EXPLODE(l.genres) g AS genre
WHERE l.day = '${day}'
GROUP BY g.genre;
