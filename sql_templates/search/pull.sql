{# The rows of `table` in the bins that are alive in `marked`, each placed in a finer bin. A live bin
   owns `grain.room` slots, and each stored bin in it is cut `grain.fineness` ways.
   One row per feature and training row (per value, where values repeat): slot, label, x, measures. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/bins.sql" as bins %}
{% macro x(feature) %}x{{ feature }}{% endmacro %}
{% macro address(key, bin) %}CAST({{ key }} AS {{ "BIGINT" if keys.last >= 2 ** 23 else "INTEGER" }}) * 256 + {{ bin }}{% endmacro %}
WITH
node_keys AS ({{ keys.query }}),
live AS (
    SELECT
        feature, {{ address("k", "(pos >> 16)") }} AS address, CAST(label AS SMALLINT) AS label,
        {# Bins are rounded to nearest, so a bin's rows start half a stored bin early. #}
        cell * {{ grain.room }} + {{ grain.fineness // 2 + 1 }} - (pos >> 16) * {{ grain.fineness * 2 ** shift }} AS origin
    FROM {{ marked }} AS marked
    JOIN node_keys ON node_keys.node = marked.node
    WHERE alive
)
{% for feature, squash in squashes %}
SELECT
    origin + CAST({{ grain.fineness }} * {{ bins.position(x(feature), squash) }} AS INTEGER) AS slot,
    label, {{ x(feature) }} AS x{{ "," if measured else "" }}
{% if measured %}
    {{ sums.group_measures(p, table) if squash.repeats else sums.row_measures(p, table) }}
{% endif %}
FROM {{ table.rows }} AS work
JOIN live ON live.feature = {{ feature }} AND live.address = {{ address("work.k", bins.stored(feature, shift)) }}
{% if squash.repeats %}
GROUP BY origin, label, {{ x(feature) }}
{% endif %}
{{ "UNION ALL" if not loop.last else "" }}
{% endfor %}
