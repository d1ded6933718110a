{# One row on how the `keys` of the subjects (`ours`) and a related table (`theirs`) match. Rows are `near` if
   they would match but for the case, padding or idle zeros of the `texts` among the keys. `largest` is the
   greatest size of those that are `floats`. #}
{% from "data/relations/checks/by_key.sql" import by_key %}
SELECT
    sum(n_ours) AS ours,
    sum(n_theirs) AS theirs,
    sum(matched) AS matched,
    sum(untimed) AS untimed,
    sum(repeated) AS repeated,
    sum(CASE WHEN n_theirs > 0 THEN lone_ours END) AS near_ours,
    sum(CASE WHEN n_ours > 0 THEN lone_theirs END) AS near_theirs,
    max(largest) AS largest
FROM (
    SELECT
        sum(n_ours) AS n_ours,
        sum(n_theirs) AS n_theirs,
        sum(CASE WHEN is_whole AND n_theirs > 0 THEN n_ours END) AS matched,
        sum(untimed) AS untimed,
        count(CASE WHEN is_whole AND n_theirs > 1 THEN 1 END) AS repeated,
        sum(CASE WHEN is_whole AND n_theirs = 0 THEN n_ours END) AS lone_ours,
        sum(CASE WHEN is_whole AND n_ours = 0 THEN n_theirs END) AS lone_theirs,
        max(greatest(0, 0{% for key in floats %}, abs({{ key }}){% endfor %})) AS largest
    FROM ({{ by_key(ours, theirs, keys, time) }}) AS by_key
    GROUP BY
    {% for key in keys %}
        {% if key in texts %}trim(LEADING '0' FROM replace(lower(trim({{ key }})), '.0', ''))
        {%- else %}{{ key }}{% endif %}
        {{- "" if loop.last else "," }}
    {% endfor %}
) AS by_loose_key
