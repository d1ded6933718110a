{# The steps from a table of events to the sums that each subject knew at its cut-off, for windows.py.
   The edges of the subjects' windows cut a key's time into slots. Events are summed by slot, and running
   totals over the slots are read at the edges, so no subject is ever paired with each of its events.
   `keys` name the key's columns; `columns` are pairs of a name and an expression. #}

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
{% macro moments(events, cutoffs, keys, columns) %}
SELECT
  {{ "e.# AS #" | each(keys) }},
  moment{% for name, aggregate in columns %},
  {{ aggregate }} AS {{ name }}{% endfor +%}
{{ visible(events, cutoffs, keys) }}
GROUP BY {{ "e.#" | each(keys) }}, moment
{% endmacro %}

{# Those, and a row for each cut-off and edge. An edge lies so far `back` from the cut-off. #}
{% macro timeline(moments, cutoffs, keys, measures, backs) %}
SELECT
  {{ keys | join }}, moment, 1 AS is_event, NULL AS cutoff, NULL AS edge{% for measure in measures %},
  {{ measure }}{% endfor +%}
FROM {{ moments }}
UNION ALL
SELECT
  {{ keys | join }}, cutoff - back, 0, cutoff, edge
  {%- for _ in measures %},{{ "\n  " if loop.index0 % 12 == 0 else " " }}NULL{% endfor +%}
FROM {{ cutoffs }}
CROSS JOIN (
{% for back, remark in backs %}
  {{ "" if loop.first else "UNION ALL " }}SELECT {{ loop.index0 }} AS edge, {{ back }} AS back
    {{- " " }}{{ d.no_table() }} {{ remark }}
{% endfor %}
) edges
{% endmacro %}

{# One row per edge. Going back in time, each edge starts a slot, which the events at its own moment are
   not yet in. `is_latest` marks the first moment after that. #}
{% macro backwards(keys) %}PARTITION BY {{ keys | join }} ORDER BY moment DESC, is_event DESC{% endmacro %}
{% macro slots(timeline, keys, columns, marks_latest) %}
SELECT
  {{ keys | join }}, slot, max(moment) AS edge_moment, max(cutoff) AS cutoff, max(edge) AS edge
  {%- for name, aggregate in columns %},
  {{ aggregate }} AS {{ name }}{% endfor +%}
FROM (
  SELECT
    t.*,
{% if marks_latest %}
    1 - lag(is_event) OVER ({{ backwards(keys) }}) AS is_latest,
{% endif %}
    count(edge) OVER (
      {{ backwards(keys) }} ROWS UNBOUNDED PRECEDING
    ) AS slot
  FROM {{ timeline }} t
) slotted
GROUP BY {{ keys | join }}, slot
{% endmacro %}
{# Doubles hold any count exactly, and are quicker to add than the widest integers. #}
{% macro slot_total(measure, is_count) %}
coalesce(sum({{ d.double(measure) if is_count else measure }}), 0)
{% endmacro %}
{% macro slot_moment(function) %}{{ function }}(CASE WHEN is_event = 1 THEN moment END){% endmacro %}
{% macro slot_latest(measure) %}max(CASE WHEN is_latest = 1 THEN {{ measure }} END){% endmacro %}

{# One row per edge, with window functions of the slots. `frames` name what follows their keys. #}
{% macro running(slots, keys, columns, frames) %}
SELECT
  {{ keys | join }}, cutoff, edge{% for name, expression in columns %},
  {{ expression }} AS {{ name }}{% endfor +%}
FROM {{ slots }}
{% for name, frame in frames if d.names_windows %}
{{ "WINDOW\n" if loop.first else "" }}  {{ name }} AS {{ window(keys, frame) }}{{ "" if loop.last else "," }}
{% endfor %}
{% endmacro %}
{% macro window(keys, frame) %}
(
    PARTITION BY {{ keys | join }}{{ "" if frame.startswith(",") else " " }}{{ frame }}
  )
{% endmacro %}
{% macro over(function, column, name, keys, frame) %}
{{ function }}({{ column }}) OVER {{ name if d.names_windows else window(keys, frame) }}
{% endmacro %}
{% macro so_far() %}ORDER BY slot DESC ROWS UNBOUNDED PRECEDING{% endmacro %}
{# An extreme cannot be subtracted. But in blocks as long as the window, it is that of the cut-off's block so
   far, and of the block before from the window's `edge` on. No rounding may put those two in one block. #}
{% macro block(edge, back) %}
{{ block_number(edge, back) if d.partitions_by_doubles else d.whole_number(block_number(edge, back)) }}
{% endmacro %}
{% macro block_number(edge, back) %}
CASE WHEN edge = {{ edge }} THEN floor(cutoff / {{ back }}) - 1
      ELSE floor(edge_moment / {{ back }}) END
{% endmacro %}
{% macro block_start(block) %}
,
      {{ block }}
    {{ so_far() }}
{% endmacro %}
{% macro block_end(block) %}
,
      {{ block }}
    {{ d.lower_than("slot") }}
{% endmacro %}

{# One row per key and cut-off. #}
{% macro readings(running, keys, columns) %}
SELECT
  {{ keys | join }}, cutoff{% for name, expression in columns %},
  {{ expression }} AS {{ name }}{% endfor +%}
FROM {{ running }}
GROUP BY {{ keys | join }}, cutoff
{% endmacro %}
{% macro at_edges(function, now, edge, then) %}
{{ function }}(CASE edge WHEN 0 THEN {{ now }}
    {%- if edge %}{{ "\n    " }}WHEN {{ edge }} THEN {{ then }}{% endif %} END)
{% endmacro %}
{% macro negated(column) %}-{{ column }}{% endmacro %}
