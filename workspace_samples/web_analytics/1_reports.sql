-- No file here defines the tracking tables, and these views come before the ones that they read.

CREATE VIEW campaign_report AS
SELECT
    s.campaign,
    COUNT(*) AS visits,
    AVG(s.page_views) AS pages_per_visit,
    COUNT(l.visitor_id) AS loyal_visits
FROM visits AS s
LEFT JOIN loyal_buyers AS l ON l.visitor_id = s.visitor_id
GROUP BY s.campaign;

CREATE VIEW loyal_buyers AS
SELECT visitor_id FROM visits WHERE page_views >= 5
INTERSECT
SELECT visitor_id FROM purchases;
