models:
  - name: orders
    description: One row for each order that has a payment.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: amount
        description: "{{ doc('amount') }}"
  - name: customer_value
    columns:
      - name: lifetime_value
        description: What the customer has paid for the orders that they kept.
