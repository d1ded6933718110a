{# One row per node and `subject` (a label or a period) among the weighted `rows`, for the first
   `most` subjects. With a calendar `unit`, the subject counts `per_day` parts of a day since 1970,
   and becomes the day on which its unit starts. #}
{% from "assess/totals.sql" import totals %}
WITH keyed AS (
    SELECT
        node_id,
        n,
        unit_weight,
{% if unit %}
        CAST(date_trunc(
            {{ unit | literal }},
            DATE '1970-01-01' + CAST(floor(subject / {{ per_day | literal }}) AS INTEGER)
        ) AS DATE) AS subject
{% else %}
        subject
{% endif %}
    FROM ({{ rows }}) AS weighted
),
tallied AS (
    SELECT
        node_id,
        subject,
        {{ totals() }},
        sum(n * unit_weight * unit_weight) AS squared_weight,
        dense_rank() OVER (ORDER BY subject NULLS LAST) AS place
    FROM keyed
    GROUP BY node_id, subject
)
SELECT * FROM tallied WHERE place <= {{ most }}
