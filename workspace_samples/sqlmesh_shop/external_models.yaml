- name: raw.orders
  columns:
    id: INT
    customer_id: INT
    amount: DOUBLE
    status: TEXT
    ordered_on: DATE
- name: raw.customers
  columns:
    id: INT
    email: TEXT
    country_code: TEXT
    updated_at: TIMESTAMP
