{# A user's `column` in which training saw nothing to respell, for exported.py and operands.py. #}

{% macro is_finite(column) %}{{ d.is_finite(column) }}{% endmacro %}
{% macro number(column) %}{{ d.bare_number(column) }}{% endmacro %}
{% macro integer(column) %}{{ d.bare_integer(column) }}{% endmacro %}
{% macro double(value) %}{{ d.double(value) }}{% endmacro %}
{% macro only_if(guard, value) %}CASE WHEN {{ guard }} THEN {{ value }} END{% endmacro %}
{# Numbers with a `word` for missing. The value does not pass through text, which would alter a 32-bit float. #}
{% macro unless_word(column, word) %}
{{ only_if(d.is_finite(number_unless(column, word)), d.double(column)) }}
{% endmacro %}
{% macro number_unless(column, word) %}nullif(trim({{ column }}::text), {{ word | literal }})::float8{% endmacro %}

{% macro trim(trimmed) %}{{ "trim(#)" if trimmed else "#" }}{% endmacro %}
{% macro text(column, trimmed, must_be_text) %}
{{ (d.only_text if must_be_text else d.bare_text)(column, trim(trimmed)) }}
{% endmacro %}
{% macro lowered(column, trimmed) %}{{ d.lowered(column, trim(trimmed)) }}{% endmacro %}

{% macro moment(kind, column) %}{{ d.bare_moments[kind][0] | each([column]) }}{% endmacro %}
{% macro is_moment(kind, column) %}{{ d.bare_moments[kind][1] | each([column]) }}{% endmacro %}
{% macro utc(kind, text) %}
{{ d.bare_moments[kind][2] | each([(text if kind == "time" else text ~ "Z") | literal]) }}
{% endmacro %}
{% macro counted(kind, column) %}
{{ ("floor(# / 86400000000)" if kind == "date" else "#") | each([d.any_microseconds(column)]) }}
{% endmacro %}
