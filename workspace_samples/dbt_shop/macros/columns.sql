{# Each column of a relation under a prefix, apart from those that are skipped. #}
{% macro prefixed_columns(relation, alias, prefix, skip=[]) -%}
    {%- for column in adapter.get_columns_in_relation(relation) if column.name | lower not in skip %}
    {{ alias }}.{{ column.name }} as {{ prefix }}{{ column.name }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
