gateways:
  local:
    connection:
      type: duckdb

model_defaults:
  dialect: duckdb
  start: 2024-01-01

variables:
  landing: raw
  vat: 0.2

disable_anonymized_analytics: true
