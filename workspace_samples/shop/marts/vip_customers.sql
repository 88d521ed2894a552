CREATE VIEW vip_customers AS
SELECT
    customer_id,
    CASE WHEN order_count >= 20 THEN 'gold' ELSE 'silver' END AS tier
FROM customer_value
WHERE lifetime_value > 1000;
