{# Gives each `encoded` row a `part` by its value in the fold column. Up to `plan.most_named_folds`
   values are the folds themselves; more are dealt in turn to `plan.n_folds` folds. #}
WITH
fold_groups AS (
    SELECT
        fold,
        row_number() OVER (ORDER BY {{ d.by_code_point("fold") if is_text else "fold" }} NULLS LAST) - 1 AS place,
        count(*) OVER () AS n_groups
    FROM (SELECT DISTINCT fold FROM {{ encoded }} AS encoded) AS seen
)
SELECT
    encoded.*,
    CAST(CASE WHEN n_groups <= {{ plan.most_named_folds }} THEN place ELSE place % {{ plan.n_folds }} END AS INTEGER) AS part
FROM {{ encoded }} AS encoded
JOIN fold_groups ON fold_groups.fold = encoded.fold
UNION ALL
SELECT
    encoded.*,
    (SELECT CAST(CASE WHEN max(n_groups) <= {{ plan.most_named_folds }} THEN max(place) ELSE max(place) % {{ plan.n_folds }} END AS INTEGER) FROM fold_groups)
FROM {{ encoded }} AS encoded
WHERE fold IS NULL
