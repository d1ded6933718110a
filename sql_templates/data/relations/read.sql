{# One row per row of the last of the `steps` (joining.py), with the `columns` (name, expression). With
   `in_order`, they keep the order of `sqltree_place`. A predicate `where` sees the columns `named`. #}
WITH
{% for step in steps %}
{{ step.name }} AS (
{{ step.query }}
){{ "" if loop.last else "," }}
{% endfor %}
SELECT {% for name, expression in columns %}{{ expression }} AS {{ name }}{{ "" if loop.last else ", " }}{% endfor +%}
{% if where %}
FROM (
    SELECT *{% for name, expression in named %}, {{ expression }} AS {{ name | name }}{% endfor +%}
    FROM {{ steps[-1].name }}
) AS source
WHERE (
{{ where }}
)
{% else %}
FROM {{ steps[-1].name }}
{% endif %}
{% if in_order %}
ORDER BY sqltree_place
{% endif %}
