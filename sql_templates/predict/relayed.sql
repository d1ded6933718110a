{# DuckDB only. No rows, with a column for each name and type in `fields`. #}
SELECT
{% for name, type in fields %}
    CAST(NULL AS {{ type }}) AS {{ name | name }},
{% endfor %}
LIMIT 0
