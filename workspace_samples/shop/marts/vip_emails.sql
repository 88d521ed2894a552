-- The mailing list for early access to sales.
CREATE VIEW vip_emails AS
SELECT
    c.full_name,
    LOWER(c.email) AS email,
    v.tier
FROM vip_customers AS v
JOIN raw.customers AS c ON c.id = v.customer_id
WHERE c.wants_email;
