{# The cells of `marked`, with each live one replaced by the `pulled` rows in it: by value if
   `to_values`, else by finer bin. `narrowed` says that the live cells are finer bins already. #}
{% import "macros/sums.sql" as sums %}
SELECT node, feature, pos, {{ d.double("NULL") }} AS x, alive, {{ sums.listed(p) }}
FROM {{ marked }}
WHERE NOT alive
{% if pulled %}
UNION ALL
SELECT pulled.node, pulled.feature, pulled.pos, {{ "x" if to_values else "NULL" }}, TRUE, {{ sums.gathered(p) }}
FROM {{ pulled }} AS pulled
{% if narrowed %}
JOIN {{ marked }} AS live
    ON live.alive AND live.node = pulled.node AND live.feature = pulled.feature AND live.pos = pulled.pos
{% endif %}
GROUP BY pulled.node, pulled.feature, pulled.pos{{ ", x" if to_values else "" }}
{% endif %}
