-- Which categories earn the most, before discounts.
CREATE VIEW category_margin AS
WITH sold AS (
    SELECT
        p.category,
        i.quantity * i.unit_price AS sales,
        i.quantity * p.unit_cost AS cost
    FROM raw.order_items AS i
    JOIN raw.products AS p ON p.id = i.product_id
    JOIN paid_orders USING (order_id)
),
totals AS (
    SELECT category, SUM(sales) AS sales, SUM(sales - cost) AS margin
    FROM sold
    GROUP BY category
)
SELECT
    category,
    margin,
    ROUND(100 * margin / NULLIF(sales, 0), 1) AS margin_percent,
    RANK() OVER (ORDER BY margin DESC) AS margin_rank
FROM totals;
