{# The steps from a table of events to the sums that each subject knew at its cut-off. Running totals
   are read at the edges of each window, so no subject is ever paired with each of its events.
   `keys` name the key's columns. `measures` and `columns` are pairs of a name and an expression. #}

{# One row per key and cut-off that a subject has. #}
{% macro cutoffs(subjects, keys, own_keys, cutoff) %}
SELECT DISTINCT
{% for key in keys %}
  {{ own_keys[loop.index0] }} AS {{ key }},
{% endfor %}
  {{ cutoff }} AS cutoff
FROM {{ subjects }}
WHERE {{ cutoff }} IS NOT NULL
{% endmacro %}

{# One row per event that is before some cut-off of its key. #}
{% macro visible(events, cutoffs, keys) %}
FROM {{ events }} e
JOIN (
  SELECT {{ keys | join }}, max(cutoff) AS latest FROM {{ cutoffs }} GROUP BY {{ keys | join }}
) c ON {{ "e.# = c.#" | each(keys, " AND ") }}
WHERE e.moment < c.latest
{% endmacro %}

{# One row per key and moment at which there were events. #}
{% macro moments(events, cutoffs, keys, measures) %}
SELECT
  {{ "e.#" | each(keys) }},
  moment{% for name, aggregate in measures %},
  {{ aggregate }} AS {{ name }}{% endfor +%}
{{ visible(events, cutoffs, keys) }}
GROUP BY {{ "e.#" | each(keys) }}, moment
{% endmacro %}

{# Those, and a row for each cut-off and edge. An edge lies so far `back` from the cut-off. #}
{% macro timeline(moments, cutoffs, keys, totals, extremes, backs) %}
SELECT
  {{ keys | join }}, moment, 1 AS is_event, NULL AS cutoff, NULL AS edge
  {%- for measure in totals + extremes %},
  {{ measure }}{% endfor +%}
FROM {{ moments }}
UNION ALL
SELECT
  {{ keys | join }}, cutoff - back, 0, cutoff, edge
  {%- for measure in totals + extremes %},{{ "\n  " if loop.index0 % 12 == 0 else " " }}
    {{- 0 if loop.index0 < totals | length else "NULL" }}{% endfor +%}
FROM {{ cutoffs }}
CROSS JOIN (
{% for back in backs %}
  {{ "" if loop.first else "UNION ALL " }}SELECT {{ loop.index0 }} AS edge, {{ back }} AS back{{ d.no_table() }}
{% endfor %}
) edges
{% endmacro %}

{# One row per row of the timeline, with what came before it. An edge sorts before the events at its own
   moment, which are therefore left out. #}
{% macro running(timeline, keys, columns, windows) %}
SELECT
  {{ keys | join }}, cutoff, edge{% for name, expression in columns %},
  {{ expression }} AS {{ name }}{% endfor +%}
FROM {{ timeline }}
WINDOW
{% for name, definition in windows %}
  {{ name }} AS (
    PARTITION BY {{ keys | join }}{{ "" if definition.startswith(",") else " " }}{{ definition }}
    ROWS UNBOUNDED PRECEDING
  ){{ "" if loop.last else "," }}
{% endfor %}
{% endmacro %}
{% macro so_far() %}ORDER BY moment, is_event{% endmacro %}
{# Cut time into blocks as long as a window, and any window is the end of one and the start of the next. #}
{% macro block_start(back) %}, floor(moment / {{ back }}){{ "\n    " }}ORDER BY moment, is_event{% endmacro %}
{% macro block_end(back) %}
, coalesce(floor(cutoff / {{ back }}) - 1, floor(moment / {{ back }}))
    ORDER BY moment DESC, is_event DESC
{% endmacro %}
{% macro over(function, column, window) %}{{ function }}({{ column }}) OVER {{ window }}{% endmacro %}
{% macro event_moment() %}CASE WHEN is_event = 1 THEN moment END{% endmacro %}

{# One row per key and cut-off. #}
{% macro windows(running, keys, columns) %}
SELECT
  {{ keys | join }}, cutoff{% for name, expression in columns %},
  {{ expression }} AS {{ name }}{% endfor +%}
FROM {{ running }}
WHERE cutoff IS NOT NULL
GROUP BY {{ keys | join }}, cutoff
{% endmacro %}
{% macro at_edges(function, now, edge, then) %}
{{ function }}(CASE edge WHEN 0 THEN {{ now }}{% if edge %} WHEN {{ edge }} THEN {{ then }}{% endif %} END)
{% endmacro %}
{% macro negated(column) %}-{{ column }}{% endmacro %}
