-- Orders whose money has arrived, at what was really charged.
CREATE VIEW paid_orders AS
SELECT
    id AS order_id,
    customer_id,
    amount - discount AS net,
    ordered_at
FROM raw.orders
WHERE status = 'paid';
