{# The formulas of features from related tables, for joining.py. #}

{# Sums are of whole numbers, so that neither the order of rows nor a long running total costs a digit.
   A value is split into its nearest whole number, and the rest in trillionths. #}
{% macro scaled(value, places) %}{{ value }}{% if places %} * 1e{{ [places] | numbers }}{% endif %}{% endmacro %}
{% macro nearest(value) %}floor({{ value }} + 0.5){% endmacro %}
{% macro trillionths(value) %}floor(({{ value }} - {{ nearest(value) }}) * 1e12 + 0.5){% endmacro %}
{% macro whole(value) %}sum({{ d.summable(nearest(value)) }}){% endmacro %}
{% macro rest(value) %}sum({{ d.summable(trillionths(value)) }}){% endmacro %}
{% macro total(whole, rest, places) %}
({{ count(whole) }} * 1e12
    + {{ count(rest) }}) / 1e{{ [12 + places] | numbers }}
{% endmacro %}

{# Of the events at one moment. #}
{% macro call(function, value) %}{{ function }}({{ value }}){% endmacro %}
{% macro matching(value, level) %}count(CASE WHEN {{ value }} = {{ level }} THEN 1 END){% endmacro %}
{% macro swapped(value, pairs) %}
CASE {{ value }}{% for old, new in pairs %} WHEN {{ old | literal }} THEN {{ new | literal }}{% endfor %} END
{% endmacro %}
{% macro agreed(value) %}CASE WHEN min({{ value }}) = max({{ value }}) THEN max({{ value }}) END{% endmacro %}

{# Of a subject. #}
{% macro count(events) %}{{ d.double("coalesce(#, 0)" | each([events])) }}{% endmacro %}
{% macro ratio(total, count) %}
{{ total }}
    / {{ d.double("nullif(#, 0)" | each([count])) }}
{% endmacro %}
{% macro since(cutoff, moment, delay, unit) %}
({{ cutoff }} - {{ moment }}{% if delay %} + {{ delay | literal }}{% endif %})
    {%- if unit != 1 %} / {{ unit | literal }}{% endif %}
{% endmacro %}

{# A subject's time in the events' own unit, less the delay. Of dated events, only those of earlier days are
   sure to have come before. #}
{% macro cutoff(time, factor, delay, divisor, is_dated) %}
{{ "floor((" if is_dated else "" }}{{ time }}
    {%- if factor != 1 %}{{ "\n    " }}* {{ factor | literal }}{% endif %}
    {%- if delay %}{{ "\n    " }}- {{ delay | literal }}{% endif %}
    {%- if is_dated %}{{ "\n    " }}) / {{ divisor | literal }}){% endif %}
{% endmacro %}

{# The `columns` (name, expression) of some `rows`, after all those that are `kept`. #}
{% macro select(columns, rows, kept, joins=[]) %}
SELECT
{% for name, expression in columns %}
  {{ expression }}{{ "\n    " if expression | length > 50 else " " }}AS {{ name }}
    {{- "," if kept or not loop.last else "" }}
{% endfor %}
{% if kept %}
  {{ kept }}.*
{% endif %}
FROM {{ rows }}
{% for table, alias, pairs in joins %}
LEFT JOIN {{ table }} {{ alias }}
    {% for ours, theirs in pairs %}
  {{ "ON" if loop.first else "AND" }} {{ ours }} = {{ theirs }}
    {% endfor %}
{% endfor %}
{% endmacro %}
{# The `subjects` with the `columns` of the `joins`. Where their own would be renamed, the tables are joined
   to their `ties` alone, which are the keys and cut-offs. #}
{% macro joined(columns, subjects, alias, ties, joins) %}
{% if d.renames_in_joins and joins[1:] %}
SELECT
  {{ "found.# AS #" | each(columns | map("first"), ",\n  ") }},
  {{ alias }}.*
FROM {{ subjects }} {{ alias }}
LEFT JOIN (
{{ select(columns, aliased(distinct(ties, subjects), alias), alias, joins) }}
) found
    {% for tie in ties %}
  {{ "ON" if loop.first else "AND" }} found.{{ tie }} IS NOT DISTINCT FROM {{ alias }}.{{ tie }}
    {% endfor %}
{% else %}
{{ select(columns, aliased(subjects, alias), alias, joins) }}
{% endif %}
{% endmacro %}
{% macro distinct(columns, rows) %}(SELECT DISTINCT {{ columns | join }} FROM {{ rows }}){% endmacro %}
{% macro remarked(remark, expression) %}{{ remark }}{{ "\n  " }}{{ expression }}{% endmacro %}
{% macro planned_apart(query) %}{{ query }}
{{ d.planned_apart() }}{% endmacro %}
{% macro of(table, column) %}{{ table }}.{{ column }}{% endmacro %}
{% macro aliased(rows, alias) %}{{ rows }} {{ alias }}{% endmacro %}
