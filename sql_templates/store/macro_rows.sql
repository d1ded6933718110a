{# DuckDB only. One row per row of the macro's argument: the whole row as `sqltree_inputs`, and
   the `values` of the features, by position, and any `exposure`, as `Dataset.read` would give them.
   The `steps` add the features of related tables to the `subjects`. #}
{% for step in steps %}
{{ "WITH" if loop.first else "," }} {{ step.name }} AS ({{ step.query }})
{% endfor %}
SELECT
{% if is_related %}
    sqltree_inputs, sqltree_place,
    TRUE {{ " AND # IS NOT NULL" | each(steps[-1].cutoffs if steps else [], "") }} AS sqltree_is_timed
{% else %}
    sqltree_row AS sqltree_inputs
{% endif %}
{% for position, value, is_date in values %}
    , {{ d.days_of(value) if is_date else value }} AS v{{ position }}
{% endfor %}
{% if exposure %}
    , {{ exposure }} AS exposure
{% endif %}
{% if is_related %}
FROM {{ steps[-1].name if steps else subjects }}
{% else %}
FROM query_table(sqltree_source) AS sqltree_row
{% endif %}
