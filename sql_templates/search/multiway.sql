{# Scores the split of each categorical feature in `cells` into one branch per level.
   One row per node and feature, as in thresholds.sql; `left_codes` are the levels present. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/criteria.sql" as criteria %}
{% import "macros/candidates.sql" as candidates %}
{# Sums per unit of the node's weight, in steps of 2^-56, so that their order does not matter. #}
{% macro total(value) %}{{ d.double(steps(value)) }} / {{ (2.0 ** 56) | literal }}{% endmacro %}
{% macro steps(value) %}sum(CAST(floor({{ value }} / node_weight * {{ (2.0 ** 56) | literal }} + 0.5) AS BIGINT)){% endmacro %}
{% macro if_branch(value) %}CASE WHEN is_branch THEN {{ value }} ELSE 0 END{% endmacro %}
{% macro information() %}-{{ sums.weight(p, "") }} * ln({{ sums.weight(p, "") }} / node_weight + 1e-300){% endmacro %}
WITH
nodes AS ({{ nodes }}),
cells AS ({{ cells }}),
branches AS (
    SELECT
        cells.*, {{ sums.weight(p, "all_") }} AS node_weight,
        {{ "TRUE" if p.missing == "branch" else "pos IS NOT NULL" }} AS is_branch,
        {{ candidates.may_be_leaf(p, "", "min_size") }} AS is_large
    FROM cells
    JOIN nodes ON nodes.node = cells.node
),
summed AS (
    SELECT
        node, feature, node_weight,
{% for criterion in p.criteria %}
        {{ total(if_branch(criteria.purity(p, criterion, ""))) }} AS purity{{ loop.index0 }},
{% endfor %}
        {{ total(information()) }} / {{ criteria.ln_2() }} AS split_info,
        {% call(i) sums.each(p, "pool_") %}sum(CASE WHEN is_branch THEN s{{ i }} ELSE 0 END){% endcall %},
        sum(CASE WHEN pos IS NULL THEN {{ sums.plain_weight(p, "") }} ELSE 0 END) AS missing_weight,
        {{ d.listed("CAST(x AS INTEGER)") }} AS left_codes
    FROM branches
    GROUP BY node, feature, node_weight
    HAVING sum(CASE WHEN is_branch AND is_large THEN 1 ELSE 0 END) >= 2
{% if not p.c45 or p.class_minimums %}
        AND sum(CASE WHEN is_branch AND NOT is_large THEN 1 ELSE 0 END) = 0
{% endif %}
)
SELECT
    node, feature,
{% for criterion in p.criteria %}
    purity{{ loop.index0 }} - {{ criteria.purity(p, criterion, "pool_") }} / node_weight AS gain{{ loop.index0 }},
{% endfor %}
    split_info, 1 AS n_cuts, 1 AS place, 0 AS variant, {{ d.double(0) }} AS lean, missing_weight,
    {{ d.double("NULL") }} AS below, {{ d.double("NULL") }} AS above, left_codes, {{ d.text("NULL") }} AS right_codes
FROM summed
