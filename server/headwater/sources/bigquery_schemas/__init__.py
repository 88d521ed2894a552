"""BigQuery's schema files, as `bq` and the API write them."""
