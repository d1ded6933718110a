{# One row per stored model: its name and the `fields`. #}
SELECT model{% for field in fields %}, {{ field.name | name }}{% endfor %}

FROM sqltree_models
WHERE model IS NOT NULL
