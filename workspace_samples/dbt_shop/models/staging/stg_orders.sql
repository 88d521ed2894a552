select
    id as order_id,
    customer_id,
    status,
    {{ dbt.date_trunc('day', 'placed_at') }} as placed_on
from {{ ref('raw_orders') }}
