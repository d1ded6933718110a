{# One row per feature in `features` (a Feature of strength.py): how much the
   targets of neighbours differ when at `most` so many rows of `sample` are sorted by it. The last
   row, of place -1, is for neighbours in a shuffled order: what chance gives. #}
{% macro gap() %}
{% if regression %}(target - previous) * (target - previous)
{% else %}CASE WHEN target = previous THEN 0 ELSE 1 END
{% endif %}
{% endmacro %}
WITH sampled AS (
    SELECT *, md5({{ d.text("position") }}) AS shuffled FROM {{ sample }} ORDER BY shuffled LIMIT {{ most }}
)
{% for name, is_categorical, _ in features %}
SELECT {{ loop.index0 }} AS place, count(previous) AS pairs, CAST(sum({{ gap() }}) AS {{ d.double_type() }}) AS gaps
FROM (
    SELECT
        target,
        lag(target) OVER (
            {% if is_categorical %}PARTITION BY {{ name | name }} ORDER BY shuffled
            {% else %}ORDER BY {{ name | name }} NULLS LAST, shuffled
            {% endif %}
        ) AS previous
    FROM sampled
) AS neighbours
WHERE previous IS NOT NULL
UNION ALL
{% endfor %}
SELECT -1 AS place, count(previous) AS pairs, CAST(sum({{ gap() }}) AS {{ d.double_type() }}) AS gaps
FROM (SELECT target, lag(target) OVER (ORDER BY shuffled) AS previous FROM sampled) AS neighbours
WHERE previous IS NOT NULL
