{# One row per bin of each of `features` (a Feature of strength.py) in the table
   `sample`: its rows, those whose target is `event`, and the sum of their ranks, counted from 0.5.
   A bin is a category, the missing values, one of `few` values, or else a tenth of the rows. #}
WITH counted AS (
{% for name, is_categorical, _ in features %}
    SELECT
        {{ loop.index0 }} AS place,
        {{ d.text(name | name if is_categorical else "NULL") }} AS category,
        {{ d.double("NULL" if is_categorical else name | name) }} AS x,
        count(*) AS n,
        count(*) FILTER (WHERE target = {{ event | literal }}) AS events
    FROM {{ sample }}
    GROUP BY {{ name | name }}
    {{ "" if loop.last else "UNION ALL" }}
{% endfor %}
),
placed AS (
    SELECT
        *,
        sum(n) OVER (PARTITION BY place ORDER BY x ASC NULLS LAST ROWS UNBOUNDED PRECEDING) - n AS below,
        count(x) OVER (PARTITION BY place) AS n_values,
        sum(CASE WHEN x IS NOT NULL THEN n END) OVER (PARTITION BY place) AS present
    FROM counted
)
SELECT
    place,
    count(x) > 0 AS is_ranked,
    {{ d.double("sum(n)") }} AS n,
    {{ d.double("sum(events)") }} AS events,
    {{ d.double("sum(events * (2 * below + n))") }} / 2 AS ranks
FROM placed
GROUP BY
    place,
    category,
    CASE WHEN x IS NULL THEN -1 WHEN n_values <= {{ few }} THEN below ELSE floor(10 * below / present) END
