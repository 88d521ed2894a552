MODEL (name shop.daily, kind VIEW);

JINJA_QUERY_BEGIN;
SELECT
  ordered_on
  {% for f in ['min', 'max'] %}, {{ f }}(gross) AS {{ f }}_gross{% endfor %}
FROM shop.orders
GROUP BY ordered_on;
JINJA_END;
