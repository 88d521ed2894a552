-- What each customer has spent so far.
CREATE VIEW customer_value AS
SELECT
    c.id AS customer_id,
    c.country,
    COUNT(*) AS order_count,
    SUM(o.net) AS lifetime_value,
    MAX(o.ordered_at) AS last_order_at
FROM raw.customers AS c
JOIN paid_orders AS o ON o.customer_id = c.id
GROUP BY c.id, c.country;
