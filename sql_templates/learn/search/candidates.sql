{# Scores every split that the `cells` (see count.sql) allow at the `nodes`. `features` has each one's
   n_levels, 0 if it is ordered, and `shapes` says which kinds of split can occur. `refined` cells
   come in order of `pos` first, and one with a pos but no x is a run that cannot hold the best cut.
   One row per node and feature: its best split, or the first of those that tie; or `every` one. A cut
   lies between the values `below` and `above`, which is infinite if it splits off the missing rows.
   `missing_left` is NULL if there are none. `codes` lists categories: 2 * code + side. #}
{% import "learn/macros/sums.sql" as sums %}
{% import "learn/macros/criteria.sql" as criteria %}
{% import "learn/macros/cuts.sql" as cuts %}
{% import "learn/macros/orderings.sql" as orderings %}
{% import "learn/macros/class_rows.sql" as class_rows %}
{% import "learn/macros/multiway.sql" as multiway %}
{% set tries_alone = rules.has_missing and rules.missing != "known" and not rules.is_forced %}
{% set has_holes = tries_alone and shapes.refined %}
{% set by_rows = rules.classes_as_rows %}
{% set way = "way, " if by_rows and rules.has_missing and rules.missing == "learned" else "" %}
{% macro is_alone() %}{% if tries_alone %}above = {{ cuts.last() }}{% else %}FALSE{% endif %}{% endmacro %}
{% macro is_missing() %}x = {{ cuts.last() }}{% endmacro %}
{% macro if_missing() %}
{% if shapes.groups_levels and rules.missing == "learned" %}CASE WHEN n_levels > 0 THEN {{ cuts.missing_code }} ELSE {{ cuts.last() }} END
{% else %}{{ cuts.last() }}
{% endif %}
{% endmacro %}
WITH
nodes AS ({{ nodes }}),
cells AS (
    SELECT
        node, feature, {{ "n_levels" if shapes.has_levels else "0 AS n_levels" }}, {{ "label, term_quantum, " if by_rows else "" }}
{% if not rules.has_missing %}
        {{ "pos, " if shapes.refined else "" }}x,
{% elif shapes.refined %}
        {{ "CASE WHEN n_levels > 0 THEN 0 ELSE " if shapes.has_levels else "" }}coalesce(pos, {{ 2 ** 30 }}){{ " END" if shapes.has_levels else "" }} AS pos,
        CASE WHEN pos IS NULL THEN {{ if_missing() }} ELSE x END AS x,
{% else %}
        coalesce(x, {{ if_missing() }}) AS x,
{% endif %}
        {{ sums.listed(rules) }}
    FROM ({{ cells }}) AS counted
{% if shapes.has_levels %}
    JOIN {{ features }} AS features USING (feature)
{% endif %}
){{ "," if shapes.has_cuts else "" }}
{% if shapes.has_cuts %}
{{ cuts.absences(rules, is_missing()) }}
{{ orderings.ordered(rules, shapes) }}
{% if by_rows %}
{{ class_rows.steps(rules, shapes) }}
{% endif %}
{% macro ordering_keys() %}{{ ", ordering" if shapes.has_many_levels else "" }}{{ ", way" if way else "" }}{% endmacro %}
{% macro per_ordering() %}{{ d.per_feature(rules) }}{{ ordering_keys() }}{% endmacro %}
{% set pos = "pos, " if shapes.refined else "" %}
halves AS (
    SELECT
        node, feature, ordering, {{ way }}below, place AS above, {{ sums.before(rules) }}
        {{- ", left_terms, all_terms, all_terms - taken_before AS right_terms, all_terms AS pool_terms" if by_rows else "" }}
    FROM (
        SELECT
            *, lag(place) OVER in_order AS below, {{ sums.running(rules) }}
{% if by_rows %}
            , (sum(added) OVER w) - added AS left_terms, (sum(taken) OVER w) - taken AS taken_before, sum(added) OVER ({{ per_ordering() }}) AS all_terms
{% endif %}
{% if rules.in_one_stream %}
        {# A last cell takes each ordering's sums back to zero, exactly. #}
        FROM (
            SELECT node, feature, ordering, {{ pos }}place, {{ sums.listed(rules) }} FROM ordered
            UNION ALL
            SELECT node, feature, ordering, {{ "NULL, " if pos else "" }}NULL, {% call(i) sums.each(rules) %}-sum(s{{ i }}){% endcall +%}
            FROM ordered{{ " WHERE flip = 0" if shapes.enumerates else "" }}
            GROUP BY node, feature, ordering
            ORDER BY node, feature{{ ordering_keys() }}, {{ "pos NULLS LAST, " if pos else "" }}place NULLS LAST
        ) AS sorted
        WINDOW in_order AS (), w AS (ROWS UNBOUNDED PRECEDING)
{% else %}
        FROM {{ "steps" if by_rows else "ordered" }}
        WINDOW in_order AS ({{ per_ordering() }} ORDER BY {{ pos }}place), w AS ({{ per_ordering() }} ORDER BY {{ pos }}place ROWS UNBOUNDED PRECEDING)
{% endif %}
    ) AS running
    WHERE {{ cuts.are_apart(rules, "below", "place") }}
{%- if way %} AND below > -{{ cuts.last() }}{% endif %}
{%- if has_holes %} OR place = {{ cuts.last() }}{% endif %}
{%- if rules.has_missing and not tries_alone %} AND place < {{ cuts.last() }}{% endif +%}
),
scored AS (
    SELECT
        node, feature, ordering, below, above, tolerance, n_wanted, {{ "missing_left, " if rules.has_missing else "" }}
        {{ cuts.gain(rules, criteria.purity_of_two(rules, "left_", "right_"), is_alone()) }} AS gain,
{% if rules.criterion == "agreement" %}
        {{ criteria.agreeing("left_", "right_") }} < {{ criteria.agreeing("right_", "left_") }} AS is_reversed,
{% endif %}
{% if rules.needs_split_info %}
        {% for side in ("left_", "right_", "all_") %}{{ sums.weight(rules, side) }} AS {{ side }}weight, {% endfor +%}
{% endif %}
{% if rules.reports_sides %}
        {{ sums.listed(rules, "left_") }}, {{ sums.listed(rules, "right_") }},
{% endif %}
        {{ sums.plain_weight(rules, "left_") }} - {{ sums.plain_weight(rules, "right_") }} AS left_surplus
    FROM ({{ cuts.sides(rules, "halves", is_alone(), has_holes, "WHERE coalesce(missing_left, 0) = way" if way else "") }}) AS sides
    WHERE {{ cuts.is_allowed(rules, is_alone()) }}
{%- if tries_alone and rules.missing == "learned" %} AND NOT ({{ is_alone() }} AND missing_left = 1){% endif +%}
),
{% if not d.copies_ctes %}
tops AS (
    SELECT node, feature, max(gain) AS top, count(*) AS n_cuts, max(tolerance) AS slack, max(n_wanted) AS wanted
    FROM scored
    GROUP BY node, feature
),
{% endif %}
picked AS (
    {% macro in_order() %}{{ "ordering, " if shapes.enumerates else "" }}above{{ ", missing_left" if rules.has_missing else "" }}{% endmacro %}
    SELECT *, {{ d.number_among("node, feature", in_order()) }} AS nth
{% if d.copies_ctes %}
    FROM (
        SELECT *, max(gain) OVER (PARTITION BY node, feature) AS top, count(*) OVER (PARTITION BY node, feature) AS n_cuts FROM scored
    ) AS scored
{% else %}
    FROM scored
    JOIN (
    {% if rules.ranks_by_gain and not every %}
        {# Only the best few features, and those that tie with them, can rank. #}
        SELECT node, feature, top FROM tops
        JOIN (
            SELECT node, min(top) - 3 * max(slack) AS bar
            FROM (SELECT *, {{ d.number_among("node", "top DESC") }} AS standing FROM tops) AS ranked
            WHERE standing <= wanted
            GROUP BY node
        ) AS bars USING (node)
        WHERE top >= bar
    {% else %}
        SELECT * FROM tops
    {% endif %}
    ) AS tops USING (node, feature)
{% endif %}
{% if not every %}
    WHERE gain >= top - tolerance
{% endif %}
)
{% macro goes_left() %}
{% if shapes.enumerates %}CASE WHEN ordering = -1 AND NOT {{ is_alone() }} THEN {{ orderings.is_member("CAST(above AS INTEGER)") }} ELSE place < above END
{% else %}place < above
{% endif %}
{% endmacro %}
SELECT
    node, feature, gain, tolerance, n_wanted, below, above, left_surplus,
    {{ "missing_left" if rules.has_missing else "CAST(NULL AS INTEGER) AS missing_left" }}, nth, {{ "codes" if shapes.groups_levels else d.text("NULL") }} AS codes
{%- if rules.policy.charges_for_cuts %}, n_cuts{% endif %}
{%- if rules.free_levels %}, {{ "coalesce(n_present, 0)" if shapes.groups_levels else 0 }} AS n_present{% endif %}
{%- if rules.criterion == "agreement" %}, is_reversed{% endif %}
{%- if rules.needs_split_info %}, (
        {{ criteria.x_ln_x("all_weight") }} - {{ criteria.x_ln_x("left_weight") }} - {{ criteria.x_ln_x("right_weight") }}
        - {{ criteria.x_ln_x("abs(all_weight - left_weight - right_weight)") }}
    ) / all_weight / {{ criteria.ln_2() }} AS split_info
{%- endif %}
{%- if rules.reports_sides %}, {{ sums.listed(rules, "left_") }}, {{ sums.listed(rules, "right_") }}{% endif +%}
FROM picked
{% if shapes.groups_levels %}
LEFT JOIN (
    SELECT node, feature, nth, count(*) AS n_present, {{ d.listed(cuts.sided_code(goes_left())) }} AS codes
    FROM picked JOIN {{ "places" if shapes.enumerates else "ordered" }} USING (node, feature, ordering)
    WHERE x < {{ cuts.last() }}{{ "" if shapes.enumerates else " AND n_levels > 0" }}{{ "" if every else " AND nth = 1" }}
    GROUP BY node, feature, nth
) AS members USING (node, feature, nth)
{% endif %}
{{ "" if every else "WHERE nth = 1" }}
{{ "UNION ALL" if shapes.branches_by_level else "" }}
{% endif %}
{% if shapes.branches_by_level and rules.criterion == "agreement" %}
{% include "learn/search/level_surrogates.sql" %}
{% elif shapes.branches_by_level %}
{{ multiway.candidates(rules) }}
{% endif %}
