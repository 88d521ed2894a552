MODEL (
  name shop.orders,
  description 'One row for each order.',
  kind INCREMENTAL_BY_TIME_RANGE (time_column ordered_on),
  grain id,
  references customer_id,
  audits (not_null(columns := (id, customer_id)), positive_amounts)
);

@DEF(with_vat, net -> net * (1 + @vat));

SELECT
  id::INT,
  customer_id::INT,
  @with_vat(amount)::DOUBLE AS gross,
  status::TEXT,
  ordered_on::DATE,
FROM @{landing}.orders
WHERE ordered_on BETWEEN @start_date AND @end_date;
