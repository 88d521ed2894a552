select placed_on from {{ ref('daily_takings') }} where takings < 0
