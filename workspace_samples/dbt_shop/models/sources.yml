sources:
  - name: shop
    schema: "{{ env_var('SHOP_RAW_SCHEMA', 'main') }}"
    tables:
      - name: payments
        identifier: raw_payments
        description: One row for each payment. The sample loads it from a seed.
        columns:
          - name: cents
            data_type: integer
            description: The amount, in hundredths of a euro.
