{# From the user's rows to the CTE `counts`. `reading` is a textbook.reading.Reading. #}
{% import "learn/textbook/cells.sql" as cells %}

{% macro columns() %}
{% if reading.others is not none and reading.others | length + 8 < shape.names | length %}
* EXCLUDE ({{ reading.others | map("name") | join }}),
{%- else %}
{{ shape.names | map("name") | join }},
{%- endif %} {{ reading.target | name }} AS {{ roles.target }}
{%- if roles.weight %}, {{ weight() }} AS {{ roles.weight }}{% endif %}
{%- if roles.frequency %}, {{ reading.frequency | name }} AS {{ roles.frequency }}{% endif %}
{% endmacro %}

{% macro weight() %}
{{ reading.amounts | map("name") | join(" * ") }}
{%- if class_factors %}{{ " * " if reading.amounts else "" }}CASE {{ reading.target | name }}
{%- for label, factor in class_factors %} WHEN {{ label | literal }} THEN {{ factor | literal }}{% endfor %} END
{%- endif %}
{% endmacro %}

{% macro picked(left_out=()) %}
{% if reading.retyped %}
FROM (SELECT * REPLACE ({% for name, cell, effort in reading.retyped %}{{ cells.typed(cell, effort) }} AS {{ name | name }}{{ "" if loop.last else ", " }}{% endfor %})
    FROM {{ cells.origin(reading.origin, query) }})
{% else %}
FROM {{ cells.origin(reading.origin, query) }}
{% endif %}
  WHERE {{ reading.target | name }} IS NOT NULL{% for name in reading.amounts %} AND {{ name | name }} > 0{% endfor +%}
{% if left_out %}
    AND {{ reading.target | name }} NOT IN ({{ left_out | map("literal") | join }})
{% endif %}
{% if where %}
    AND ({{ where }})
{% endif %}
{% endmacro %}

{# Whether the feature is one of `names`, said with the shorter list. #}
{% macro is_among(names) %}
{% set rest = shape.names | reject("in", names) | list %}
{% if not rest %}true
{% elif rest | length < names | length %}feature NOT IN ({{ rest | map("literal") | join }})
{% else %}feature IN ({{ names | map("literal") | join }})
{% endif %}
{% endmacro %}

{# The target and weight of a row, and the node's number of rows. #}
{% macro y() %}{{ roles.target }}{% endmacro %}
{% macro weighted(value) %}{% if roles.weight %}{{ roles.weight }} * {% endif %}{{ value }}{% endmacro %}
{% macro size() %}{% if roles.weight %}sum({{ roles.weight }}){% else %}count(*){% endif %}{% endmacro %}
{% macro n_rows() %}(SELECT {% if roles.frequency %}sum({{ roles.frequency }}){% else %}count(*){% endif %} FROM node){% endmacro %}

{% macro summed() %}
{% if rules.n_classes %}{{ y() }}{{ "" if roles.target == "label" else " AS label" }}, {{ size() }} AS n
{% else %}{{ size() }} AS n, sum({{ weighted(y()) }}) AS total
{% endif %}
{% endmacro %}

{% macro number() %}
{% if shape.temporal %}coalesce({{ cells.number("number", "cell") }}, {{ cells.number("timestamp", "cell") }}
{%- if "time" in shape.temporal %}, {{ cells.number("time", "cell") }}{% endif %})
{% else %}{{ cells.number("number", "cell") }}
{% endif %}
{% endmacro %}

{% macro counts() %}
{% set own = roles.values() | select | join %}
{% if not shape.ordered %}
SELECT feature, cell AS level, {{ summed() }}
{% elif not shape.categorical %}
SELECT feature, {{ number() }} AS x, {{ summed() }}
{% else %}
SELECT feature, {{ is_among(shape.ordered) }} AS is_ordered,
    if(is_ordered, {{ number() }}, NULL) AS x, if(is_ordered, NULL, cell) AS level,
    {{ summed() }}
{% endif %}
  FROM node UNPIVOT INCLUDE NULLS (cell FOR feature IN (COLUMNS(* EXCLUDE ({{ own }}))::VARCHAR))
    GROUP BY ALL
{% endmacro %}
