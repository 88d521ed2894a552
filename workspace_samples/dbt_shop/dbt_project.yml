name: dbt_shop
profile: dbt_shop

flags:
  send_anonymous_usage_stats: false

vars:
  payment_methods: [card, cash, voucher]

models:
  dbt_shop:
    marts:
      +materialized: table
