with paid as (
    select
        order_id,
        {%- for method in var('payment_methods') %}
        sum(case when method = '{{ method }}' then amount else 0 end) as {{ method }}_amount,
        {%- endfor %}
        sum(amount) as amount
    from {{ ref('stg_payments') }}
    group by order_id
)

select o.customer_id, o.status, o.placed_on, paid.*
from {{ ref('stg_orders') }} as o
join paid on paid.order_id = o.order_id
