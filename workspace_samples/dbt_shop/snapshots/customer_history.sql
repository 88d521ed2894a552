{% snapshot customer_history %}
{{ config(target_schema='history', unique_key='id', strategy='timestamp', updated_at='changed_at') }}
select id, country, changed_at from {{ ref('raw_customers') }}
{% endsnapshot %}
