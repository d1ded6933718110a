{# Where sqlite differs from default.sql. #}

{% set deepest_case = 10 %}
{% set has_short_parser_stack = true %}
{% set parses_spelled_numbers = true %}

{# Exported SQL. Any column may hold any type: text that is no number would be cast to 0, and dates
   are ISO text. Its date functions round to milliseconds, so the fraction is read apart. #}
{% macro greatest(values) %}max({{ values | join }}){% endmacro %}
{% macro least(values) %}min({{ values | join }}){% endmacro %}
{% macro exact_text(value) %}(CAST({{ value }} AS TEXT) COLLATE BINARY){% endmacro %}
{% set casts_fail = false %}
{% macro is_number(value) %}{{ value }} = CAST({{ value }} AS NUMERIC){% endmacro %}
{% macro checked_double(text) %}CASE WHEN {{ is_number(text) }} THEN {{ text }} + 0.0 END{% endmacro %}
{% macro exported_integer(column) %}
CASE WHEN {{ is_number(column) }} THEN CAST({{ column }} AS NUMERIC) END
{% endmacro %}
{% macro is_misgrouped(text, mark) %}
{% for digits in "[0-9][^0-9]", "[0-9][0-9][^0-9" ~ mark ~ "]", "[0-9][0-9][0-9][0-9]" %}
{{ text }} || ' ' GLOB {{ ("*[0-9]" ~ mark ~ digits ~ "*") | literal }}{{ "" if loop.last else " OR " }}{% endfor %}
{% endmacro %}
{% macro is_finite(column) %}{{ is_number(column) }} AND abs({{ column }} + 0.0) < 9e999{% endmacro %}
{% macro bare_number(column) %}{{ column }} + 0.0{% endmacro %}
{% macro exported_number(column) %}CASE WHEN {{ is_finite(column) }} THEN {{ bare_number(column) }} END{% endmacro %}
{% macro bare_text(column, trim) %}{{ ("# COLLATE BINARY" if trim == "#" else trim) | each([column]) }}{% endmacro %}
{% set counts_microseconds = true %}
{% macro is_text(column) %}typeof({{ column }}) = 'text'{% endmacro %}
{% macro has_digit(column) %}{{ column }} GLOB '*[0-9]*'{% endmacro %}
{# As text, a REAL keeps only 15 digits. #}
{% macro number_of(column, text) %}{{ d.exported_number(column) }}{% endmacro %}
{% macro without_last_sign(text) %}rtrim({{ text }}, '-'){% endmacro %}
{% macro exported_boolean(column) %}{{ d.spelled_truth(column) }}{% endmacro %}
{# They would also read the word now, and take any number for a Julian day. #}
{% macro if_iso(column, value) %}CASE WHEN {{ column }} LIKE '____-%' THEN {{ value }} END{% endmacro %}
{% macro exported_date(column) %}{{ if_iso(column, day(column)) }}{% endmacro %}
{% macro day(column) %}date({{ column }}){% endmacro %}
{# They read an offset only as +02:00. #}
{% macro offset(column, length) %}
CASE WHEN {{ column }} GLOB '*:*[-+]??' THEN substr({{ column }}, -3) || ':00'
    {{- " " }}WHEN {{ column }} GLOB '*:*[-+]????' THEN substr({{ column }}, -5, 3) || ':' || substr({{ column }}, -2)
    {{- " " }}ELSE ltrim(substr({{ column }}, {{ length + 1 }}), '.0123456789') END
{% endmacro %}
{% macro clock_microseconds(day, column, length) %}
(strftime('%s', {{ day }} || substr({{ column }}, 1, {{ length }}) || {{ offset(column, length) }}) * 1000000.0
    {{- " " }}+ CASE WHEN substr({{ column }}, {{ length + 1 }}, 1) = '.'
    {{- " " }}THEN round(substr({{ column }}, {{ length + 1 }}, 7) * 1000000) ELSE 0 END)
{% endmacro %}
{% macro exported_timestamp(column) %}{{ if_iso(column, d.clock_microseconds("''", column, 19)) }}{% endmacro %}
{# Empty text would be midnight. #}
{% macro exported_time(column) %}
CASE WHEN {{ column }} LIKE '%:%' THEN {{ d.clock_microseconds("'1970-01-01 '", column, 8) }} END
{% endmacro %}
{% macro temporal(kind, text) %}{{ text | literal }}{% endmacro %}

{# Related tables. #}
{% macro exported_days(date) %}
(julianday({{ date }}) - 2440587.5)
{% endmacro %}

{# SQLITE_MAX_SQL_LENGTH is a billion bytes, and SQLITE_MAX_COLUMN is this. Sums are bracketed to stay
   within SQLITE_MAX_EXPR_DEPTH, 1,000. #}
{% set most_columns = 2000 %}
{# Without an OFFSET, a subquery's expression is copied to each use. #}
{% macro computed_once() %}LIMIT -1 OFFSET 0{% endmacro %}
