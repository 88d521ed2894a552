MODEL (
  name shop.customers,
  kind SCD_TYPE_2_BY_TIME (unique_key id),
  column_descriptions (email = 'Where receipts go.')
);

SELECT c.id::INT, c.email::TEXT, k.country::TEXT, c.updated_at::TIMESTAMP
FROM @{landing}.customers AS c
LEFT JOIN shop.countries AS k ON k.code = c.country_code;
