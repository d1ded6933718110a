{# Sets `t`, the weighted target relative to its node's `scales` (node, centre, span, quantum), so
   that its sums are exact and keep their precision however narrow a node's targets become.
   It changes `into` in place; without one, the result is the rows of those nodes. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/work.sql" as work %}
{% macro weighted() %}{{ work.standard_target() }}{{ " * work.w" if table.weighted else "" }}{% endmacro %}
{% if into %}
UPDATE {{ into }} AS work
SET t = {{ sums.fixed(weighted(), "quantum") }}
FROM ({{ scales }}) AS scales
WHERE scales.node = work.k
{% else %}
SELECT {{ work.carried(layout, with_t=false) }} {{ sums.fixed(weighted(), "quantum") }} AS t, k
FROM {{ rows }} AS work
JOIN ({{ scales }}) AS scales ON scales.node = work.k
{% endif %}
