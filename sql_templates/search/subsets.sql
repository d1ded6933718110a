{# Scores two-way groupings of the categories in `cells`. With two classes or regression, these are
   the prefixes of the levels sorted by share or mean. With more classes they are all subsets of up
   to `max_levels` levels, and beyond that the prefixes by each class's share in turn.
   One row per node and feature (per grouping, if `every`), as in thresholds.sql. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/candidates.sql" as candidates %}
{% set many_classes = p.n_classes > 2 %}
WITH
nodes AS ({{ nodes }}),
counts AS ({{ cells }}),
cells AS (
{% if p.missing == "learned" %}
    {# Missing is one more level. #}
    SELECT node, feature, 0 AS pos, coalesce(x, {{ p.missing_code }}) AS x, {{ sums.listed(p) }} FROM counts
{% else %}
    SELECT * FROM counts
{% endif %}
),
levels AS (
    SELECT cells.*, count(*) OVER (PARTITION BY node, feature) AS n_levels
    FROM cells
    WHERE pos IS NOT NULL
),
sorted AS (
    SELECT
        levels.*, ordering,
{% if many_classes %}
        CASE ordering
        {% for label in range(p.n_classes if has_wide_features else 0) %}
            WHEN {{ label }} THEN s{{ label }}
        {% endfor %}
            WHEN -1 THEN 0
        END
{% else %}
        {{ "s0" if p.n_classes else "s1" }}
{% endif %}
        / {{ sums.plain_weight(p, "") }} AS share
    FROM levels
{% if many_classes %}
    JOIN (VALUES (-1){% for label in range(p.n_classes if has_wide_features else 0) %}, ({{ label }}){% endfor %}) AS orderings (ordering)
        ON (ordering = -1) = (n_levels <= {{ max_levels }})
{% else %}
    CROSS JOIN (VALUES (0)) AS orderings (ordering)
{% endif %}
),
running AS (
    SELECT sorted.*, CAST(row_number() OVER w AS INTEGER) - 1 AS seat, {{ candidates.running(p) }}
    FROM sorted
    {# Rounded, so that equal shares keep the levels' order whatever the noise. #}
    WINDOW w AS (PARTITION BY node, feature, ordering ORDER BY floor(share * 1e11 + 0.318), x ROWS UNBOUNDED PRECEDING)
),
{% macro is_member(number, seat) %}(((({{ number }} >> {{ seat }}) + ({{ number }} >> ({{ seat }} + 1))) & 1) = 1){% endmacro %}
{% if many_classes %}
subsets AS (
    {# Subset `number` holds the levels whose bit is set in its Gray code. #}
    SELECT n_levels, CAST(number AS INTEGER) AS number
    FROM (VALUES {% for size in range(2, max_levels + 1) %}({{ size }}, {{ 2 ** (size - 1) }}){{ ", " if not loop.last else "" }}{% endfor %}) AS sizes (n_levels, n_subsets)
    {{ d.each_number_below("n_subsets") }}
),
{% endif %}
halves AS (
    SELECT node, feature, ordering, {{ d.double("seat") }} AS below, {{ d.double("seat") }} AS above, {{ sums.listed(p, "before_") }}
    FROM running
    WHERE ordering >= 0 AND seat > 0
{% if many_classes %}
    UNION ALL
    SELECT node, feature, -1, number, number, {% call(i) sums.each(p) %}sum(s{{ i }}){% endcall +%}
    FROM running
    JOIN subsets ON subsets.n_levels = running.n_levels
    WHERE ordering = -1 AND {{ is_member("number", "seat") }}
    GROUP BY node, feature, number
{% endif %}
),
{{ candidates.picked(p, every) }},
members AS (
    SELECT
        picked.*, CAST(x AS INTEGER) AS code,
        CASE
            WHEN variant = 2 THEN TRUE
            WHEN picked.ordering = -1 THEN {{ is_member("CAST(below AS INTEGER)", "seat") }}
            ELSE seat < below
        END AS goes_left
    FROM picked
    JOIN running ON running.node = picked.node AND running.feature = picked.feature
    WHERE running.ordering = picked.ordering OR (variant = 2 AND running.ordering = -1)
)
{% macro candidate() %}
node, feature, {{ candidates.gain_columns(p) }}, split_info, {{ caller() }} place, variant, lean, missing_weight, below, above
{% endmacro %}
SELECT
    {% call candidate() %}1 AS n_cuts,{% endcall %},
    {{ d.listed("CASE WHEN goes_left THEN code END") }} AS left_codes,
    {{ d.listed("CASE WHEN NOT goes_left THEN code END") }} AS right_codes
FROM members
GROUP BY {% call candidate() %}{% endcall +%}
