with spending as (
    select customer_id, sum(amount) as lifetime_value
    from {{ ref('orders') }}
    where status != 'returned'
    group by customer_id
)

select
    s.customer_id,
    s.lifetime_value,
    {{ prefixed_columns(ref('stg_customers'), 'c', 'customer_', skip=['customer_id']) }}
from spending as s
join {{ ref('stg_customers') }} as c on c.customer_id = s.customer_id
