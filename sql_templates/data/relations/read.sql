{# One row per row of the last of the `steps` (joining.py), with the `columns` (name, expression). With
   `in_order`, they keep the order of `sqltree_place`. A predicate `where` sees only the columns `named`. #}
WITH
{% for step in steps %}
{{ step.name }} AS (
{{ step.query }}
){{ "" if loop.last else "," }}
{% endfor %}
SELECT {% for name, _ in columns %}sqltree_{{ name }} AS {{ name }}{{ "" if loop.last else ", " }}{% endfor +%}
FROM (
    SELECT {% for name, v in columns %}{{ "" if loop.first else ", " }}{{ v }} AS sqltree_{{ name }}{% endfor +%}
    {% for name, v in named %}, {{ v }} AS {{ name | name }}{% endfor +%}
    {{ ", sqltree_place" if in_order else "" }}
    FROM {{ steps[-1].name }}
) AS source
{% if where %}
WHERE (
{{ where }}
)
{% endif %}
{% if in_order %}
ORDER BY sqltree_place
{% endif %}
