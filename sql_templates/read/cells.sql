{# Macros that turn one input column into the values that trees compare. A `cell` is a
   data.cells.Cell. #}
{% import "read/spellings.sql" as spellings %}

{# The column in a type of the engine's own, as a `where` predicate sees it. #}
{% macro typed(cell) %}
{% if cell.spelling %}{{ spellings.parsed(cell.input, cell.spelling) }}{% else %}{{ cell.input }}{% endif %}
{% endmacro %}

{% macro measure(cell) %}
{% if cell.kind == "date" %}{{ d.days_of(typed(cell)) }}
{% elif cell.kind in ("timestamp", "time") %}{{ d.microseconds_of(typed(cell)) }}
{% elif cell.kind == "boolean" %}{{ d.double(as_integer(typed(cell))) }}
{% elif cell.floating %}{{ d.finite_or_null(typed(cell)) }}
{% else %}{{ d.double(typed(cell)) }}
{% endif %}
{% endmacro %}

{% macro as_integer(value) %}CAST({{ value }} AS INTEGER){% endmacro %}

{% macro converted(cell) %}
{% if cell.form == "missing" %}
    {% if cell.wanted == "text" %}{{ d.text("NULL") }}
    {% elif cell.wanted == "boolean" %}CAST(NULL AS BOOLEAN)
    {% else %}{{ d.double("NULL") }}
    {% endif %}
{% elif cell.form == "same" %}{{ typed(cell) }}
{% elif cell.form == "text" %}{{ d.exact_text(typed(cell)) }}
{% elif cell.form == "trimmed" %}nullif(trim({{ d.exact_text(typed(cell)) }}), '')
{% elif cell.form == "whole" %}{{ d.whole_number(typed(cell) if cell.kind == "integer" else measure(cell)) }}
{% elif cell.form == "truth" %}({{ measure(cell) }} = 1)
{% elif cell.form == "days" %}floor({{ measure(cell) }} / 86400000000)
{% elif cell.form == "midnight" %}({{ measure(cell) }} * 86400000000)
{% else %}{{ measure(cell) }}
{% endif %}
{% endmacro %}

{# `respelled` pairs a converted value with the model's own text for it. #}
{% macro value(cell) %}
{% if cell.respelled %}
CASE {{ converted(cell) }}
    {% for found, level in cell.respelled %}
    WHEN {{ found | literal }} THEN {{ level | literal }}
    {% endfor %}
    ELSE {{ d.text(converted(cell)) }} END
{% else %}{{ converted(cell) }}
{% endif %}
{% endmacro %}
