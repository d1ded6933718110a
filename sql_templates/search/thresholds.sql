{# Scores the cuts between neighbouring values in `cells`; a cell without `x` is a run of values
   that cannot hold the best cut. One row per node and feature (per cut, if `every`), in the columns
   that all kinds of candidate share. #}
{% import "macros/candidates.sql" as candidates %}
{% import "macros/c45.sql" as c45 %}
WITH
nodes AS ({{ nodes }}),
cells AS ({{ cells }}),
running AS (
    SELECT node, feature, 0 AS ordering, lag(x) OVER in_order AS below, x AS above, {{ candidates.running(p) }}
    FROM cells
    WHERE pos IS NOT NULL
    {% macro order() %}{{ d.per_feature(p) }} ORDER BY {{ "pos, " if refined else "" }}x{% endmacro %}
    WINDOW in_order AS ({{ order() }}), w AS ({{ order() }} ROWS UNBOUNDED PRECEDING)
),
halves AS (
    SELECT * FROM running WHERE {{ c45.are_apart("below", "above") if p.c45 else "below < above" }}
),
{{ candidates.picked(p, every) }}
SELECT
    node, feature, {{ candidates.gain_columns(p) }}, split_info, n_cuts, place, variant, lean,
    missing_weight, below, above, {{ d.text("NULL") }} AS left_codes, {{ d.text("NULL") }} AS right_codes
FROM picked
