{# Many classes as rows, not columns. A side's sum of class terms changes only in the class of the
   cell that crosses over, so it is a running sum of such steps, whatever the number of classes. #}
{% import "learn/macros/sums.sql" as sums %}
{% import "learn/macros/criteria.sql" as criteria %}
{% import "learn/macros/cuts.sql" as cuts %}

{# CTE `steps`: the cells of `ordered`, each with what it adds to the left side's terms and takes from
   the right side's. Where missing rows go left, they come first, and `sides` adds their weight. #}
{% macro steps(rules, shapes) %}
{% macro term(weight) %}{{ criteria.whole_term(rules, weight) }}{% endmacro %}
{% set learns = rules.has_missing and rules.missing == "learned" %}
{% set way = "way, " if learns else "" %}
{{ overlaps(rules) if shapes.by_overlaps else "" }}
steps AS (
    SELECT
        node, feature, ordering, {{ way }}place,
        {% call(i) sums.each(rules) %}sum({% if learns %}CASE WHEN place > -{{ cuts.last() }} THEN s{{ i }} ELSE 0 END{% else %}s{{ i }}{% endif %}){% endcall %},
        CAST(sum({{ term("(earlier + s0)") }} - {{ term("earlier") }}) AS BIGINT) AS added,
        CAST(sum({{ term("(whole - earlier)") }} - {{ term("(whole - earlier - s0)") }}) AS BIGINT) AS taken
    FROM (
        SELECT *, (sum(s0) OVER w) - s0 AS earlier, sum(s0){{ " FILTER (WHERE flip = 0)" if shapes.enumerates else "" }} OVER (PARTITION BY node, feature, ordering, {{ way }}label) AS whole
{% if learns %}
        FROM (
            SELECT
                node, feature, ordering, {{ "flip, " if shapes.enumerates else "" }}label, term_quantum, {{ sums.listed(rules) }}, coalesce(missing_left, 0) AS way,
                CASE WHEN missing_left = 1 AND place = {{ cuts.last() }} THEN -place ELSE place END AS place
            FROM ordered LEFT JOIN absences USING (node, feature)
        ) AS ordered
{% else %}
        FROM ordered{% if rules.has_missing %} WHERE place < {{ cuts.last() }}{% endif +%}
{% endif %}
        WINDOW w AS (PARTITION BY node, feature, ordering, {{ way }}label ORDER BY place ROWS UNBOUNDED PRECEDING)
    ) AS tallied
    GROUP BY node, feature, ordering, {{ way }}place
{% if shapes.by_overlaps %}
    UNION ALL
    SELECT
        node, feature, ordering, {{ "0, " if learns else "" }}place, {{ sums.listed(rules, "level_") }},
        in_turn + coalesce(gained, 0), 2 * with_all - in_turn - coalesce(gained, 0)
    FROM places
    JOIN level_overlaps USING (node, feature, x)
    LEFT JOIN overtakings USING (node, feature, ordering, x)
    WHERE ordering >= 0
{% endif %}
),
{% endmacro %}

{# Gini's terms for a set of levels are the sum, over their pairs, of the `overlap`: the dot product of
   their class weights. So a level adds its own and twice those with the levels before it. An ordering
   moves only the levels that have its class, so it corrects that sum for the pairs that change places. #}
{% macro overlaps(rules) %}
pairs AS (
    SELECT node, feature, x, other, CAST(sum({{ criteria.in_quanta("s0 * other_s0") }}) AS BIGINT) AS overlap
    FROM cells
    JOIN (SELECT node, feature, label, x AS other, s0 AS other_s0 FROM cells WHERE n_levels > 0) AS others USING (node, feature, label)
    WHERE greatest(x, other) < {{ cuts.last() }}
    GROUP BY node, feature, x, other
),
level_overlaps AS (
    SELECT
        node, feature, x, CAST(sum(overlap) AS BIGINT) AS with_all,
        CAST(sum(overlap * CAST(1 + sign(x - other) AS BIGINT)) AS BIGINT) AS in_turn
    FROM pairs
    GROUP BY node, feature, x
),
moved AS (SELECT node, feature, ordering, x, place FROM places WHERE place > x),
overtakings AS (
    SELECT node, feature, ordering, CASE WHEN twice > 0 THEN x ELSE other END AS x, CAST(sum(twice * overlap) AS BIGINT) AS gained
    FROM moved
    JOIN pairs USING (node, feature, x)
    LEFT JOIN (SELECT node, feature, ordering, x AS other, place AS other_place FROM moved) AS others USING (node, feature, ordering, other)
    CROSS JOIN (VALUES (2), (-2)) AS both_levels (twice)
    WHERE x < other AND place > coalesce(other_place, other)
    GROUP BY node, feature, ordering, CASE WHEN twice > 0 THEN x ELSE other END
),
{% endmacro %}
