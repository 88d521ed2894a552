select id, town, monthly_fee * 12 as yearly_due
from {{ source('club', 'members') }}
where left_on is null
