{# Scores every edge between the bins in `cells`, bounds the gain inside each, and marks as `alive`
   the bins that could hold the best cut of one of a node's best features. `finished` has the best
   gains of the features that needed no bins. `reopened` cells carry `alive` from an earlier round.
   One row per live bin, numbered by `cell`, per run of dead bins before one,
   and per feature's missing rows; for C4.5, one more per feature with the `ceiling` of its dead bins. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/bounds.sql" as bounds %}
{% import "macros/candidates.sql" as candidates %}
WITH
nodes AS ({{ nodes }}),
cells AS ({{ cells }}),
{{ candidates.frames(p) }},
running AS (
    SELECT cells.*, {{ candidates.running(p) }}
    FROM cells
    WHERE pos IS NOT NULL
    WINDOW w AS ({{ d.per_feature(p) }} ORDER BY pos ROWS UNBOUNDED PRECEDING)
),
sides AS (
    SELECT
        running.node, running.feature, pos, {{ "cell, alive" if reopened else "TRUE" }} AS is_open,
        {{ candidates.frame_columns(p) }}, {{ sums.listed(p) }}, {{ sums.listed(p, "before_") }},
        {% call(i) sums.each(p, "left_") %}start_s{{ i }} + before_s{{ i }}{% endcall %},
        {% call(i) sums.each(p, "right_") %}pool_s{{ i }} - start_s{{ i }} - before_s{{ i }}{% endcall %},
        {% call(i) sums.each(p, "after_") %}pool_s{{ i }} - start_s{{ i }} - before_s{{ i }} - s{{ i }}{% endcall +%}
    FROM running
    {{ candidates.joined_to_frames(p, "running") }}
),
terms AS (SELECT sides.*, {{ bounds.terms(p) }} FROM sides),
scored AS (
    SELECT
        node, feature, pos, {{ "cell, " if reopened else "" }}tolerance, {{ sums.listed(p) }}, {{ sums.listed(p, "before_") }},
        CASE WHEN {{ candidates.is_allowed(p) }} THEN {{ candidates.gain(p) }} ELSE 0 END AS edge_gain,
        CASE
            WHEN is_open
                AND {{ sums.size(p, "left_") }} + {{ sums.size(p, "") }} >= min_side
                AND {{ sums.size(p, "right_") }} >= min_side
            THEN ({{ bounds.purity_bound(p) }} + base0) / node_weight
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
    {# A bin must reach its own feature's best, and the last of the features that are wanted.
       C4.5 also needs to know which lesser features count towards its average. #}
    SELECT
        node, feature,
        greatest(top, coalesce(nth_value(top, {{ p.n_candidates }}) OVER (
            PARTITION BY node ORDER BY top DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        ), 0){{ " / 8" if p.c45 else "" }}) AS bar
    FROM tops
),
{% macro is_alive() %}
(gain_bound >= bar - 3 * tolerance - 1e-10{% if not p.keeps_zero_gain %} AND gain_bound > tolerance / 2{% endif %})
{% endmacro %}
live AS (
    SELECT {{ d.broadcast("bars") }} {{ "DISTINCT" if p.has_missing and p.missing == "learned" else "" }}
        scored.node, scored.feature, pos, {{ "cell, " if reopened else "" }}{{ sums.listed(p) }}, {{ sums.listed(p, "before_") }}
    FROM scored
    JOIN bars ON bars.node = scored.node AND bars.feature = scored.feature
    WHERE {{ is_alive() }}
),
gaps AS (
    SELECT
        node, feature, pos - 1 AS pos,
        {% call(i) sums.each(p) %}before_s{{ i }} - coalesce(lag(before_s{{ i }} + s{{ i }}) OVER w, 0){% endcall +%}
    FROM live
    WINDOW w AS ({{ d.per_feature(p) }} ORDER BY pos)
)
SELECT
    node, feature, pos, TRUE AS alive, {{ sums.listed(p) }}, {{ d.double(0) }} AS ceiling,
    {{ "" if reopened else "CAST(row_number() OVER (ORDER BY node, feature, pos) AS INTEGER) AS" }} cell
FROM live
UNION ALL
SELECT node, feature, pos, FALSE, {{ sums.listed(p) }}, 0, NULL FROM gaps WHERE {{ sums.plain_weight(p, "") }} > 0
{% if p.has_missing %}
UNION ALL
SELECT node, feature, pos, FALSE, {{ sums.listed(p) }}, 0, NULL FROM cells WHERE pos IS NULL
{% endif %}
{% if p.c45 %}
UNION ALL
SELECT
    scored.node, scored.feature, NULL, FALSE, {% call(i) sums.each(p) %}0{% endcall %},
    max(CASE WHEN NOT {{ is_alive() }} THEN gain_bound ELSE 0 END) + 1e-10, NULL
FROM scored
JOIN bars ON bars.node = scored.node AND bars.feature = scored.feature
GROUP BY scored.node, scored.feature
{% endif %}
