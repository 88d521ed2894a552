CREATE TABLE IF NOT EXISTS daily_revenue (
    day          date PRIMARY KEY,
    order_count  integer NOT NULL,
    revenue      numeric(12, 2) NOT NULL
);

-- Runs each night, for the day before.
INSERT INTO daily_revenue (day, order_count, revenue)
SELECT CAST(ordered_at AS date), COUNT(*), SUM(net)
FROM paid_orders
WHERE CAST(ordered_at AS date) = CURRENT_DATE - 1
GROUP BY 1;
