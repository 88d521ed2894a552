{% macro to_units(column, places=2) -%}
    round({{ column }} / 100.0, {{ places }})
{%- endmacro %}
