{# The `rows` that no fold and no share holds out (see learn/holdout/places.sql), and of those about `most`.
   They have the earliest time, or lie in the first of so many `parts`, which are `small_parts` for up to `few`
   rows. The first `n_ties` of v0, v1, ... tie the rows to their events. Then come the target, the time, and at
   the places `amounts` any weight and `frequency`. #}
{% from "data/relations/choice/lots.sql" import scattered %}
{% set time = "v#" | each([n_ties + 1]) %}
WITH
used AS (
    SELECT * FROM ({{ rows }}) AS subjects
    WHERE v{{ n_ties }} IS NOT NULL AND {{ time }} IS NOT NULL{{ " AND v# > 0" | each(amounts, "") }}
),
periods AS (
    SELECT {{ time }} AS period, {{ d.double(("sum(v#)" if frequency else "count(*)") | each([frequency or 0])) }} AS n
    FROM used
    GROUP BY {{ time }}
),
lined_up AS (
    SELECT
        *, sum(n) OVER (ORDER BY period ASC ROWS UNBOUNDED PRECEDING) AS through, sum(n) OVER () AS whole,
        count(*) OVER () AS n_periods
    FROM periods
),
limited AS (
    SELECT *, CASE WHEN whole <= {{ few }} THEN {{ small_parts }} ELSE {{ parts }} END AS parts FROM lined_up
),
early AS (
    SELECT
        *, count(*) OVER () AS n_early,
        {% call scattered() %}{{ "v# ASC NULLS LAST" | each(range(n_ties + 2)) }}{% endcall %} AS lot
    FROM used
    WHERE {{ time }} IN (
        SELECT period FROM limited
        WHERE n_periods > 1 AND (through = n OR (n_periods > parts AND through * parts < whole))
    )
)
SELECT * FROM early WHERE lot * n_early < {{ most }}
