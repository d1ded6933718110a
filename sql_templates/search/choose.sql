{# Ranks the `candidates` (each feature's best) of every node. One row for the winner and each rival.
   Scores within the node's tolerance of the top tie, and the earlier column wins. A node that has
   no winner has no rows, unless `always`. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/criteria.sql" as criteria %}
WITH
nodes AS ({{ nodes }}),
candidates AS ({{ candidates }}),
corrected AS (
    SELECT
        candidates.*, tolerance,
{% if p.by_ratio %}
        {# C4.5 leaves features with very many levels out of the average, unless all are such. #}
        n_levels < many_levels OR {{ p.fewest_levels }} >= many_levels AS is_averaged,
        n_levels,
{% endif %}
{% if p.c45 %}
        {# A threshold pays for having been the best of many. #}
        gain0 - ln({{ d.double("n_cuts") }}) / {{ criteria.ln_2() }} * row_weight / {{ sums.plain_weight(p, "all_") }}
{% else %}
        gain0
{% endif %}
        AS gain
    FROM candidates
    JOIN nodes ON nodes.node = candidates.node
{% if p.by_ratio %}
    JOIN ({{ levels }}) AS levels ON levels.feature = candidates.feature
{% endif %}
),
scored AS (
{% if p.by_ratio %}
    SELECT
        corrected.*, gain / (split_info + 1e-300) AS score,
        {% macro is_candidate() %}(n_levels > 0 OR gain > tolerance){% endmacro %}
        {{ is_candidate() }} AND coalesce(
            gain >= avg(CASE WHEN is_averaged AND {{ is_candidate() }} THEN gain END) OVER (PARTITION BY node) - 0.001, FALSE
        ) AS is_eligible
    FROM corrected
    {% if not always %}
    WHERE {{ is_candidate() }}
    {% endif %}
{% else %}
    SELECT corrected.*, gain AS score, TRUE AS is_eligible FROM corrected
{% endif %}
),
compared AS (
    SELECT scored.*, max(CASE WHEN is_eligible THEN score END) OVER (PARTITION BY node) AS top
    FROM scored
{% if not p.keeps_zero_gain and not always %}
    WHERE score > tolerance
{% endif %}
),
ranked AS (
    SELECT
        compared.*,
        row_number() OVER (
            PARTITION BY node
            ORDER BY
                CASE WHEN is_eligible AND score >= top - tolerance THEN feature END NULLS LAST,
                is_eligible DESC, floor(score / tolerance + 0.318) DESC, feature
        ) AS standing
    FROM compared
{% if not always %}
    WHERE top IS NOT NULL
{% endif %}
)
SELECT * FROM ranked WHERE standing <= {{ p.n_candidates }} ORDER BY node, standing
