{# A partition with the `predicted` training rows in a root for each model and score. A row's `t` is
   minus its gradient and `w` its Hessian, so that t / w is a Newton step; `cover` is its weight and
   `square` t * t / w. With a `rate`, that share of the rows is drawn, each with a chance that grows
   with its gradient, and weighs as much more as it was unlikely. All are whole `quantum`s. #}
{% import "learn/macros/sums.sql" as sums %}
{% import "learn/macros/work.sql" as work %}
{% import "learn/ensembles/objectives.sql" as objectives %}
{% set labels = objective.scored_labels %}
{% macro whole(value) %}{{ sums.fixed(value, quantum | literal) }}{% endmacro %}
{% macro training() %}(SELECT * FROM ({{ predicted }}) AS predicted WHERE NOT held_out) AS predicted{% endmacro %}
WITH
derived AS (
    SELECT
        id, part, n, w AS weight, model * {{ labels | length }} + label - {{ labels[0] }} AS node,
        {{ whole(objectives.negative_gradient(objective)) }} AS g, greatest({{ whole(objectives.hessian(objective)) }}, {{ quantum | literal }}) AS h
    FROM (
{% if labels[1:] %}
        SELECT *, feature AS label, x AS p FROM (
            {% call(label) d.stack(training(), carried | join, labels) %}p{{ label }}{% endcall +%}
        ) AS stacked
{% else %}
        SELECT *, {{ labels[0] }} AS label, p{{ labels[0] }} AS p FROM {{ training() }}
{% endif %}
    ) AS by_score
){% if rate %},
sizes AS (
    SELECT node, sum({{ whole("abs(g)") }}) / count(*) + {{ quantum | literal }} AS usual FROM derived GROUP BY node
),
drawn AS (
    SELECT id, n, node, g, h, weight / chance AS weight
    FROM (
        SELECT *, least({{ rate | literal }} * (0.75 * abs(g) / usual + 0.25), 1) AS chance FROM derived JOIN sizes USING (node)
    ) AS chanced
    WHERE {{ work.lot(seed) }} < chance * 2147483647
)
{% endif %}

SELECT
    id, {{ whole("g * weight") }} AS t, greatest({{ whole("h * weight") }}, {{ quantum | literal }}) AS w, n,
    {{ whole("weight") }} AS cover, {{ whole("least(g * g / h, 64) * weight") }} AS square, CAST(node AS {{ work.key_type(layout) }}) AS k
FROM {{ "drawn" if rate else "derived" }}
