{# The rows of `rows` that are in the nodes of `kept` (node, new_node), renumbered. #}
{% import "macros/work.sql" as work %}
SELECT {{ work.carried(layout) }} {{ work.key(layout, "new_node") }} AS k
FROM {{ rows }} AS work
JOIN ({{ kept }}) AS kept ON kept.node = {{ work.node(layout) }}
