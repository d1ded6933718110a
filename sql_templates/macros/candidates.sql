{# The steps that all two-way splits share. They read the CTEs `nodes` and `cells`; a cell whose
   `pos` is NULL holds the rows that lack the feature. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/criteria.sql" as criteria %}
{% import "macros/c45.sql" as c45 %}

{# CTE `frames`: each way of treating a feature's missing rows at a node. A cut divides the rows in
   `pool_`, and its left side starts out with `start_`. The variants are
   0: the missing rows go right, take a branch of their own or are left out; 1: they go left;
   2: they alone are split off. #}
{% macro frames(p) %}
{% set uses_missing = p.has_missing and p.missing != "known" %}
{% if p.has_missing %}
absences AS (
    SELECT node, feature,
    {% call(i) sums.each(p, "missing_") %}sum(CASE WHEN pos IS NULL THEN s{{ i }} ELSE 0 END){% endcall +%}
    FROM cells
    GROUP BY node, feature
),
{% endif %}
pools AS (
    SELECT
        nodes.*,
{% if p.has_missing %}
        feature, variant, {{ sums.listed(p, "missing_") }},
        {% call(i) sums.each(p, "start_") %}CASE WHEN variant = 1 THEN missing_s{{ i }} ELSE 0 END{% endcall %},
        {% call(i) sums.each(p, "pool_") %}
        all_s{{ i }}{% if p.missing != "learned" %} - CASE WHEN variant = 0 THEN missing_s{{ i }} ELSE 0 END{% endif %}
        {% endcall +%}
    FROM nodes
    JOIN absences ON absences.node = nodes.node
    CROSS JOIN (VALUES (0){{ ", (1)" if p.missing == "learned" else "" }}{{ ", (2)" if uses_missing and not p.forced else "" }}) AS variants (variant)
    WHERE (variant = 0 OR {{ sums.size(p, "missing_") }} > 0)
    {% if p.missing == "branch" and not p.c45 %}
        AND ({{ sums.size(p, "missing_") }} = 0 OR ({{ may_be_leaf(p, "missing_", "min_size") }}))
    {% endif %}
{% else %}
        0 AS variant,
        {% call(i) sums.each(p, "missing_") %}0{% endcall %},
        {% call(i) sums.each(p, "start_") %}0{% endcall %},
        {% call(i) sums.each(p, "pool_") %}all_s{{ i }}{% endcall +%}
    FROM nodes
{% endif %}
),
{# Inlined, these sums take DuckDB a time to plan that is cubic in the number of classes. #}
frames AS {{ "MATERIALIZED " if p.n_classes > 16 and not d.copies_ctes else "" }}(
    SELECT
        pools.*,
{% for criterion in p.criteria %}
    {% if criterion == "agreement" %}
        -{{ d.larger("all_s0", "all_s1") }}
    {% elif p.has_missing and p.missing == "branch" %}
        CASE WHEN variant = 0 THEN {{ criteria.purity(p, criterion, "missing_") }} ELSE 0 END
        - {{ criteria.purity(p, criterion, "all_") }}
    {% else %}
        -{{ criteria.purity(p, criterion, "pool_") }}
    {% endif %}
        AS base{{ loop.index0 }},
{% endfor %}
        {{ sums.weight(p, "all_") }} AS node_weight,
        {{ c45.min_side(sums.size(p, "pool_")) if p.c45 else "min_size" }} AS min_side
    FROM pools
)
{% endmacro %}

{% macro joined_to_frames(p, rows) %}
JOIN frames ON frames.node = {{ rows }}.node
{% if p.has_missing %} AND frames.feature = {{ rows }}.feature AND frames.variant < 2{% endif %}
{% if p.criteria[0] == "agreement" %} AND {{ rows }}.feature <> frames.mimicked{% endif %}
{% endmacro %}

{% macro frame_columns(p) %}
variant, node_weight, min_side, tolerance{{ ", low, high" if p.monotonic else "" }},
{% for criterion in p.criteria %}base{{ loop.index0 }}{{ ", " if not loop.last else "" }}{% endfor %}
{% endmacro %}

{% macro may_be_leaf(p, side, min_size) %}
{{ sums.size(p, side) }} >= {{ min_size }}
{% if p.criteria[0] == "poisson" %} AND {{ side }}s1 > 0{% endif %}
{% for position, minimum in p.class_minimums %} AND {{ side }}s{{ position }} >= {{ minimum | literal }}{% endfor %}
{% if p.monotonic %} AND {{ sums.mean(p, side) }} BETWEEN low AND high{% endif %}
{% endmacro %}

{% macro is_allowed(p) %}
{{ may_be_leaf(p, "left_", "min_side") }} AND {{ may_be_leaf(p, "right_", "min_side") }}
{% for feature, direction in p.monotonic %}
AND (feature <> {{ feature }} OR variant = 2 OR {{ direction }} * ({{ sums.mean(p, "right_") }} - {{ sums.mean(p, "left_") }}) >= 0)
{% endfor %}
{% endmacro %}

{% macro gain(p, which=0) %}
({{ criteria.purity_of_two(p, p.criteria[which], "left_", "right_") }} + base{{ which }}) / node_weight
{% endmacro %}

{% macro gain_columns(p) %}
{% for criterion in p.criteria %}gain{{ loop.index0 }}{{ ", " if not loop.last else "" }}{% endfor %}
{% endmacro %}

{# CTE `picked`, from the CTE `halves` (node, feature, ordering, below, above, before_ sums): the
   best allowed candidate of each node and feature, the first of those that tie; or `every` one. #}
{% macro picked(p, every) %}
{{ frames(p) }},
sides AS (
    SELECT
        halves.node, halves.feature, ordering, below, above, {{ frame_columns(p) }},
        {{ sums.plain_weight(p, "missing_") }} AS missing_weight,
        {% call(i) sums.each(p, "left_") %}start_s{{ i }} + before_s{{ i }}{% endcall %},
        {% call(i) sums.each(p, "right_") %}pool_s{{ i }} - start_s{{ i }} - before_s{{ i }}{% endcall +%}
    FROM halves
    {{ joined_to_frames(p, "halves") }}
{% if p.has_missing and p.missing != "known" %}
    UNION ALL
    SELECT
        node, feature, 0, {{ p.infinity | literal }}, {{ p.infinity | literal }}, {{ frame_columns(p) }},
        {{ sums.plain_weight(p, "missing_") }},
        {% call(i) sums.each(p, "left_") %}all_s{{ i }} - missing_s{{ i }}{% endcall %},
        {{ sums.listed(p, "missing_") }}
    FROM frames
    WHERE variant = 2
{% endif %}
),
scored AS (
    SELECT
        node, feature, ordering, below, above, tolerance, missing_weight, node_weight,
{% if p.criteria[0] == "agreement" %}
        CASE WHEN {{ criteria.agreeing("left_", "right_") }} >= {{ criteria.agreeing("right_", "left_") }} THEN 0 ELSE 1 END AS
{% endif %}
        variant,
{% for criterion in p.criteria %}
        {{ gain(p, loop.index0) }} AS gain{{ loop.index0 }},
{% endfor %}
{% if p.needs_split_info %}
        {{ sums.weight(p, "left_") }} AS left_weight,
        {{ sums.weight(p, "right_") }} AS right_weight,
{% endif %}
        {{ sums.plain_weight(p, "left_") }} - {{ sums.plain_weight(p, "right_") }} AS lean
    FROM sides
    WHERE {{ is_allowed(p) }}
),
tops AS (
{% if d.copies_ctes %}
    SELECT *, max(gain0) OVER (PARTITION BY node, feature) AS top, count(*) OVER (PARTITION BY node, feature) AS n_cuts
    FROM scored
{% else %}
    SELECT node, feature, max(gain0) AS top, count(*) AS n_cuts
    FROM scored
    GROUP BY node, feature
{% endif %}
),
placed AS (
    SELECT
        scored.*, {{ "" if d.copies_ctes else "n_cuts," }}
        row_number() OVER (
            PARTITION BY scored.node, scored.feature ORDER BY ordering, below, variant
        ) AS place
{% if d.copies_ctes %}
    FROM tops AS scored
{% else %}
    FROM scored
    JOIN tops ON tops.node = scored.node AND tops.feature = scored.feature
{% endif %}
{% if not every %}
    WHERE gain0 >= top - tolerance
{% endif %}
),
picked AS (
    SELECT
        placed.*,
{% if p.needs_split_info %}
        (
            {{ criteria.x_ln_x("node_weight") }} - {{ criteria.x_ln_x("left_weight") }} - {{ criteria.x_ln_x("right_weight") }}
            - {{ criteria.x_ln_x("abs(node_weight - left_weight - right_weight)") }}
        ) / node_weight / {{ criteria.ln_2() }} AS split_info
{% else %}
        {{ d.double(1) }} AS split_info
{% endif %}
    FROM placed
{% if not every %}
    WHERE place = 1
{% endif %}
)
{% endmacro %}

{# The sums of the cells that precede each cell in the window `w`. Running sums are dear, so whole
   counts share them, as the digits of one number. No score needs the squares before a cell. #}
{% macro running(p) %}
{% set n_digits = 52 // p.count_bits %}
{% call(i) sums.each(p, "before_") %}
{% set place = i % n_digits %}
{% if p.sums[i].measure == "q" %}
{{ d.double(0) }}
{% elif n_digits == 1 %}
(sum(s{{ i }}) OVER w) - s{{ i }}
{% else %}
{% set total = packed(p, range(i - place, [i - place + n_digits, p.sums | length] | min)) %}
floor({{ total }} / {{ digit(p, place) }}) - floor({{ total }} / {{ digit(p, place + 1) }}) * {{ digit(p, 1) }} - s{{ i }}
{% endif %}
{% endcall %}
{% endmacro %}

{% macro digit(p, place) %}{{ (2.0 ** (p.count_bits * place)) | literal }}{% endmacro %}

{% macro packed(p, positions) %}
(sum({% for i in positions %}s{{ i }} * {{ digit(p, loop.index0) }}{{ " + " if not loop.last else "" }}{% endfor %}) OVER w)
{% endmacro %}
