{# One row per key, with its number of rows among the subjects (`ours`) and in a related table (`theirs`),
   and how many of the latter lack their `time`. A key with a missing part is not `is_whole`. #}
{% macro by_key(ours, theirs, keys, time) %}
SELECT
    {{ keys | join }}, {{ "# IS NOT NULL" | each(keys, " AND ") }} AS is_whole,
    sum(n_ours) AS n_ours, sum(n_theirs) AS n_theirs, sum(untimed) AS untimed
FROM (
    SELECT {{ keys | join }}, 1 AS n_ours, 0 AS n_theirs, 0 AS untimed FROM ({{ ours }}) AS source
    UNION ALL
    SELECT {{ keys | join }}, 0, 1, {% if time %}CASE WHEN {{ time }} IS NULL THEN 1 ELSE 0 END{% else %}0{% endif +%}
    FROM ({{ theirs }}) AS source
) AS both_sides
GROUP BY {{ keys | join }}
{% endmacro %}
