{# One row per feature in `features` (a name, whether it is categorical, and its magnitude) of the
   table `sample`: how it varies with the target, whose magnitude is `scale`. A category stands for
   its mean target. #}
{% for name, is_categorical, magnitude in features %}
SELECT {{ loop.index0 }} AS place, covar_pop(x, y) AS covariance, var_pop(x) AS of_feature, var_pop(y) AS of_target
FROM (
    SELECT
        {% if is_categorical %}
        avg(target / {{ scale | literal }}) OVER (PARTITION BY {{ name | name }}) AS x,
        {% else %}
        {{ name | name }} / {{ magnitude | literal }} AS x,
        {% endif %}
        target / {{ scale | literal }} AS y
    FROM {{ sample }}
) AS pairs
WHERE x IS NOT NULL
{{ "" if loop.last else "UNION ALL" }}
{% endfor %}
