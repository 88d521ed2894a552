MODEL (name shop.revenue, kind FULL, grain country);

SELECT
  c.country,
  @EACH([paid, refunded], s -> SUM(CASE WHEN o.status = @'@s' THEN o.gross END) AS @{s}_gross)
FROM shop.orders AS o
JOIN shop.customers AS c ON c.id = o.customer_id AND c.valid_to IS NULL
GROUP BY c.country;
