{# Scores every edge between the bins in `cells`, bounds the gain inside each, and marks as `alive`
   the bins that could hold the best cut of one of a node's best features. `finished` has the best
   gains of the features that needed no bins. `reopened` cells carry `alive` from an earlier round.
   One row per live bin, per run of dead bins beside them, and per feature's missing rows. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/criteria.sql" as criteria %}
{% import "macros/candidates.sql" as candidates %}
WITH
nodes AS ({{ nodes }}),
cells AS ({{ cells }}),
{{ candidates.frames(p) }},
running AS (
    SELECT cells.*, {{ candidates.running(p) }}
    FROM cells
    WHERE pos IS NOT NULL
    WINDOW w AS (PARTITION BY node * {{ p.n_features }} + feature ORDER BY pos ROWS UNBOUNDED PRECEDING)
),
sides AS (
    SELECT
        running.node, running.feature, pos, {{ "alive" if reopened else "TRUE" }} AS is_open,
        {{ candidates.frame_columns(p) }}, {{ sums.listed(p) }},
        {% call(i) sums.each(p, "left_") %}start_s{{ i }} + before_s{{ i }}{% endcall %},
        {% call(i) sums.each(p, "right_") %}pool_s{{ i }} - start_s{{ i }} - before_s{{ i }}{% endcall %},
        {% call(i) sums.each(p, "after_") %}pool_s{{ i }} - start_s{{ i }} - before_s{{ i }} - s{{ i }}{% endcall +%}
    FROM running
    {{ candidates.joined_to_frames(p, "running") }}
),
terms AS (
    SELECT sides.*, {{ criteria.bound_terms(p, "left_", "", "after_") }}
    FROM sides
),
scored AS (
    SELECT
        node, feature, pos, tolerance,
        CASE WHEN {{ candidates.is_allowed(p) }} THEN {{ candidates.gain(p) }} ELSE 0 END AS edge_gain,
        CASE
            WHEN is_open
                AND {{ sums.size(p, "left_") }} + {{ sums.size(p, "") }} >= min_side
                AND {{ sums.size(p, "right_") }} >= min_side
            THEN ({{ criteria.purity_bound(p, "left_", "", "after_") }} + base0) / node_weight
        END AS gain_bound
    FROM terms
),
tops AS (
    SELECT node, feature, max(edge_gain) AS top FROM scored GROUP BY node, feature
{% if finished %}
    UNION ALL
    SELECT node, feature, gain0 FROM {{ finished }}
{% endif %}
),
bars AS (
    {# A bin must reach its own feature's best, and the last of the features that are wanted. #}
    SELECT
        node, feature,
        greatest(top, coalesce(nth_value(top, {{ p.n_candidates }}) OVER (
            PARTITION BY node ORDER BY top DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        ), 0)) AS bar
    FROM tops
),
live AS (
    SELECT DISTINCT scored.node, scored.feature, pos
    FROM scored
    JOIN bars ON bars.node = scored.node AND bars.feature = scored.feature
    WHERE gain_bound >= bar - 3 * tolerance - 1e-10
    {% if not p.keeps_zero_gain %} AND gain_bound > tolerance / 2{% endif +%}
),
spans AS (
    SELECT node, feature, min(pos) AS first_pos, max(pos) AS last_pos FROM live GROUP BY node, feature
),
marked AS (
    SELECT
        cells.node, cells.feature, live.pos IS NOT NULL AS alive, {{ sums.listed(p) }},
        CASE
            WHEN cells.pos < first_pos THEN first_pos - 1
            WHEN cells.pos > last_pos THEN 2000000000
            ELSE cells.pos
        END AS pos
    FROM cells
    {{ "LEFT " if p.has_missing else "" }}JOIN spans ON spans.node = cells.node AND spans.feature = cells.feature
    LEFT JOIN live ON live.node = cells.node AND live.feature = cells.feature AND live.pos = cells.pos
    WHERE spans.node IS NOT NULL OR cells.pos IS NULL
)
SELECT node, feature, pos, alive, {% call(i) sums.each(p) %}sum(s{{ i }}){% endcall +%}
FROM marked
GROUP BY node, feature, pos, alive
