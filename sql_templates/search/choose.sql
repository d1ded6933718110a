{# Ranks the `candidates` (each feature's best) of every node. One row for the winner and each rival.
   Scores within the node's tolerance of the top tie, and the earlier column wins; the rivals follow
   by gain. A node that has no winner has no rows, unless `always`. #}
{% import "macros/c45.sql" as c45 %}
WITH
nodes AS ({{ nodes }}),
candidates AS ({{ candidates }}),
corrected AS (
    SELECT
        candidates.*, tolerance,
{% if p.by_ratio %}
        {{ c45.is_averaged(p) }} AS is_averaged, n_levels,
{% endif %}
        gain0{% if p.c45 %} - {{ c45.correction(p, "n_cuts") }}{% endif %} AS gain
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
        {% macro average() %}avg(CASE WHEN is_averaged AND {{ c45.is_candidate("gain") }} THEN gain END) OVER (PARTITION BY node){% endmacro %}
        {{ c45.is_candidate("gain") }} AND {{ c45.reaches("gain", average()) }} AS is_eligible
    FROM corrected
    {% if not always %}
    WHERE {{ c45.is_candidate("gain") }}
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
won AS (
    SELECT
        compared.*,
        min(CASE WHEN is_eligible AND score >= top - tolerance THEN feature END) OVER (PARTITION BY node) AS winner
    FROM compared
),
ranked AS (
    SELECT
        won.*,
        row_number() OVER (
            PARTITION BY node
            ORDER BY CASE WHEN feature = winner THEN 0 ELSE 1 END, floor(gain / tolerance + 0.318) DESC, feature
        ) AS standing
    FROM won
{% if not always %}
    WHERE top IS NOT NULL
{% endif %}
)
SELECT * FROM {{ d.few_rows("ranked") }} AS ranked WHERE standing <= {{ p.n_candidates }} ORDER BY node, standing
