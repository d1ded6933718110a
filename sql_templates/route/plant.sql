{# A copy of `rows` for each of the `roots` (node, part, inside): the rows inside that part, or those
   outside it. No row is in part -1. #}
{% import "macros/work.sql" as work %}
SELECT {{ work.carried(layout) }} {{ work.key(layout, "roots.node") }} AS k
FROM {{ rows }} AS work
CROSS JOIN ({{ roots }}) AS roots
{% if has_parts %}
WHERE (work.part = roots.part) = (roots.inside = 1)
{% endif %}
