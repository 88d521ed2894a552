CREATE VIEW visits AS
SELECT
    e.session_id,
    e.visitor_id,
    MIN(c.name) AS campaign,
    MIN(e.occurred_at) AS started_at,
    COUNT(*) FILTER (WHERE e.kind = 'page_view') AS page_views
FROM human_events AS e
LEFT JOIN marketing.campaigns AS c ON c.id = e.campaign_id
GROUP BY e.session_id, e.visitor_id;

-- Either table could own `currency`, so its lineage is marked as ambiguous.
CREATE VIEW purchases AS
SELECT e.visitor_id, p.total, currency
FROM tracking.events AS e
JOIN billing.payments AS p ON p.session_id = e.session_id
WHERE e.kind = 'purchase';
