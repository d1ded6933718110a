{# The `rows`, whose columns have these `types`, as text that DuckDB reads back without loss. #}
{% macro column(place) %}c{{ place }}{% endmacro %}
SELECT
{% for type in types %}
    {{ d.portable_text(column(loop.index0), type) }} AS {{ column(loop.index0) }}{{ "" if loop.last else "," }}
{% endfor %}
FROM ({{ rows }}) AS source ({% for _ in types %}{{ column(loop.index0) }}{{ "" if loop.last else ", " }}{% endfor %})
