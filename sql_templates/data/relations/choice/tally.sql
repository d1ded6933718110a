{# One row per feature, bin and grade of the `rows`, which have a `target` and numbers v0, v1, ... at the
   `places`. A bin is a sixteenth of the values by rank, or -1 for the missing ones. A grade is the rank of a
   class, or for a target with over `few` values an eighth of the rows. #}
WITH
ranked AS (
    SELECT
        *, dense_rank() OVER (ORDER BY target ASC) - 1 AS nth,
        floor(({{ d.double("rank() OVER (ORDER BY target ASC)") }} - 1) * 8 / count(*) OVER ()) AS eighth
    FROM ({{ rows }}) AS labelled
    WHERE target IS NOT NULL
),
graded AS (
    SELECT *, CAST(CASE WHEN max(nth) OVER () < {{ few }} THEN nth ELSE eighth END AS INTEGER) AS grade FROM ranked
),
cells AS ({% call(place) d.stack("graded", "grade", places) %}v{{ place }}{% endcall %}),
placed AS (
    SELECT
        feature, grade, x,
        rank() OVER upward - 1 + count(*) OVER upward AS twice_below,
        count(x) OVER (PARTITION BY feature) AS present
    FROM cells
    WINDOW upward AS (PARTITION BY feature ORDER BY x ASC NULLS LAST)
),
binned AS (
    SELECT
        feature, grade,
        CAST(CASE WHEN x IS NULL THEN -1 ELSE floor({{ d.double("twice_below") }} * 8 / present) END AS INTEGER) AS bin
    FROM placed
)
SELECT feature, bin, grade, count(*) AS n FROM binned GROUP BY feature, bin, grade
