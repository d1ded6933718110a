{# One row: the greatest size of each column of `limits` (column, limit), among those events (`theirs`) that
   reach a limit and are before some subject (`ours`) less the `delay`. `units` bring both times to one scale.
   An event that `is_dated` may be as late as the end of its day. #}
SELECT {% for column, _ in limits %}max(abs(e.{{ column }})) AS {{ column }}{{ "" if loop.last else ", " }}{% endfor +%}
FROM ({{ theirs }}) AS e
JOIN (
    SELECT {{ keys | join }}{% if time %}, max({{ time }}) AS latest{% endif +%}
    FROM ({{ ours }}) AS source
    GROUP BY {{ keys | join }}
) AS s ON {{ "e.# = s.#" | each(keys, " AND ") }}
WHERE (
{% for column, limit in limits %}
    {{ "" if loop.first else "OR " }}abs(e.{{ column }}) >= {{ limit | literal }}
{% endfor %}
)
{% if time %}
    AND {% if is_dated %}(e.{{ time }} + 1) * {{ units[1] | literal }} <=
    {%- else %}e.{{ time }} * {{ units[1] | literal }} <{% endif +%}
        s.latest * {{ units[0] | literal }} - {{ delay | literal }}
{% endif %}
