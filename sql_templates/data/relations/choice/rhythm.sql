{# One row on the keys of the `sample`: their usual gap between moments, how far back most histories reach, how
   soon after an event the promptest subjects come, and how many events share their moment with an earlier one.
   The table `keyed` knows what the sample left out of a key. #}
{% set keys = "k#" | each(range(n_keys)) %}
WITH
moments AS (SELECT {{ keys }}, moment, count(*) AS n FROM {{ sample }} GROUP BY {{ keys }}, moment),
kept AS (
    SELECT {{ keys }}, {{ d.double("sum(n)") }} AS n, {{ d.double("count(*)") }} AS times
    FROM moments
    GROUP BY {{ keys }}
),
spans AS (
    SELECT
        CASE WHEN closed > opened THEN (closed - opened) / greatest(s.times * k.n / s.n - 1, 1) END AS gap,
        latest - opened AS reach, latest - closed AS wait, s.n - s.times AS repeats
    FROM kept AS s
    JOIN {{ keyed }} AS k ON {{ "s.k# = k.k#" | each(range(n_keys), " AND ") }}
)
SELECT
    percentile_disc(0.5) WITHIN GROUP (ORDER BY gap ASC) AS gap,
    percentile_disc(0.75) WITHIN GROUP (ORDER BY reach ASC) AS reach,
    percentile_disc(0.0625) WITHIN GROUP (ORDER BY wait ASC) AS wait,
    sum(repeats) AS repeats
FROM spans
