{# Copies the rows of each node in `shares` (node, child, share) to its children, with that share of
   their weight. They are added to the table `into`; without one, the result has the other rows too. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/work.sql" as work %}
{% macro part_of(measure) %}{{ measure }} * share{% endmacro %}
{% macro scaled(measure) %}{{ sums.fixed(part_of(measure), quantum | literal) }}{% endmacro %}
{% if into %}INSERT INTO {{ into }} BY NAME{% endif +%}
SELECT {{ work.carried(layout, scaled) }} {{ work.key(layout, "child") }} AS k
FROM {{ rows }} AS work
JOIN ({{ shares }}) AS shares ON shares.node = {{ work.node(layout) }}
WHERE {{ scaled("work.w") }} > 0
{% if not into %}
UNION ALL
SELECT {{ work.carried(layout) }} k
FROM {{ rows }} AS work
WHERE {{ work.node(layout) }} NOT IN (SELECT node FROM ({{ shares }}) AS shares)
{% endif %}
