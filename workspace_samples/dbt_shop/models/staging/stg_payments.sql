select order_id, method, {{ to_units('cents') }} as amount
from {{ source('shop', 'payments') }}
