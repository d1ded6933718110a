{# The cells of `marked`, with each live one replaced by the `pulled` rows in it: by value if
   `to_values`, else by finer bin. `narrowed` says that the live cells are finer bins already. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/bins.sql" as bins %}
{% macro summed(measure) %}sum({{ measure }}){% endmacro %}
SELECT node, feature, pos, cell, {{ d.double("NULL") }} AS x, alive, {{ sums.listed(p) }}
FROM {{ marked }}
WHERE NOT alive
{% if pulled %}
UNION ALL
SELECT {{ d.broadcast("live") }}
    node, feature, pos{% if not narrowed %} + slot % {{ bins.room(n_finer) }}{% endif %}, slot,
    {# Adding zero turns -0.0 into 0.0. #}
    {{ d.double("x" if to_values else "NULL") }} + 0, TRUE, {{ sums.listed(p, "fine_") }}
FROM (
    SELECT slot, {{ "x, " if to_values else "" }}{% call(i) sums.each(p, "fine_") %}sum({{ sums.contribution(p.sums[i]) }}){% endcall +%}
    FROM (
    {% if to_values %}
        SELECT pulled.*{{ "" if measured else ", 1 AS w" }} FROM {{ pulled }} AS pulled
        {% if narrowed %}WHERE slot IN (SELECT {{ d.broadcast("marked") }} cell FROM {{ marked }} AS marked WHERE alive){% endif +%}
    {% else %}
        SELECT slot, label, {% for measure in p.measures %}{{ summed(measure | name) if measured else "count(*)" }} AS {{ measure | name }}{{ "" if loop.last else ", " }}{% endfor +%}
        FROM {{ pulled }} AS pulled
        GROUP BY slot, label
    {% endif %}
    ) AS parts
    GROUP BY slot{{ ", x" if to_values else "" }}
) AS fine
JOIN {{ marked }} AS live ON live.alive AND live.cell = {{ "slot" if narrowed else d.quotient("slot", bins.room(n_finer)) }}
{% endif %}
