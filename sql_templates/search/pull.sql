{# The rows of `table` in the bins that are alive in `marked`, each placed in a finer bin.
   One row per feature and training row (per value, where values repeat):
   node, feature, pos, x, label and the measures. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/bins.sql" as bins %}
{% macro x(feature) %}x{{ feature }}{% endmacro %}
WITH
node_keys AS ({{ keys.query }}),
live AS (
    SELECT feature, k * 256 + (pos >> 16) AS slot, marked.node, label, pos
    FROM {{ marked }} AS marked
    JOIN node_keys ON node_keys.node = marked.node
    WHERE alive
)
{% for feature, squash in squashes %}
SELECT
    node, feature, label, {{ d.double(x(feature)) }} + 0 AS x,
    pos + CAST({{ fineness }} * {{ bins.position(x(feature), squash) }} AS INTEGER) AS pos,
    {{ sums.group_measures(p, table) if squash.repeats else sums.row_measures(p, table) }}
FROM {{ table.rows }} AS work
JOIN live ON live.feature = {{ feature }} AND live.slot = work.k * 256 + {{ bins.stored(feature, shift) }}
{% if squash.repeats %}
GROUP BY node, feature, label, live.pos, {{ x(feature) }}
{% endif %}
{{ "UNION ALL" if not loop.last else "" }}
{% endfor %}
