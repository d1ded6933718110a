{# Where tsql differs from default.sql. It is a dialect of exported SQL alone. #}

{% set deepest_case = 5 %}
{% set ignores_trailing_spaces = true %}

{% set moment_types = {"date": "DATE", "timestamp": "DATETIME2(6)", "time": "TIME(6)"} %}
{% macro double_type() %}FLOAT{% endmacro %}
{% macro text_type() %}NVARCHAR(4000){% endmacro %}
{# The usual collations ignore case. #}
{% macro exactly(text) %}({{ text }} COLLATE Latin1_General_100_BIN2){% endmacro %}
{# There is no NaN, and an empty text would be cast to 0, or to the first day of 1900. #}
{% set guards_casts = true %}
{% macro has_digit(column) %}{{ d.text(column) }} LIKE '%[0-9]%'{% endmacro %}
{% macro number_in(text) %}TRY_CAST(nullif({{ text }}, '') AS FLOAT){% endmacro %}
{% macro is_finite(column) %}{{ d.has_digit(column) }}{% endmacro %}
{% macro exported_boolean(column) %}
CASE WHEN {{ d.text(column) }} LIKE '%[0-9a-zA-Z]%' THEN CAST({{ column }} AS BIT) END
{% endmacro %}
{# GREATEST and LEAST came only in 2022. #}
{% macro extreme(function, values) %}
(SELECT {{ function }}(v) FROM (VALUES {% for value in values %}({{ value }})
    {{- "" if loop.last else ", " }}{% endfor %}) AS given (v))
{% endmacro %}
{% macro greatest(values) %}{{ extreme("max", values) }}{% endmacro %}
{% macro least(values) %}{{ extreme("min", values) }}{% endmacro %}
{# A plain cast would drop an offset. A time without one gets +00:00. #}
{% macro in_utc(column) %}switchoffset(CAST({{ column }} AS DATETIMEOFFSET), '+00:00'){% endmacro %}
{% macro exported_timestamp(column) %}{{ d.moment("timestamp", in_utc(column)) }}{% endmacro %}

{# Related tables. #}
{% macro exported_days(date) %}
CAST(datediff(day, CAST('19700101' AS DATE), {{ date }}) AS FLOAT)
{% endmacro %}
{% macro exported_microseconds(moment) %}
CAST(datediff_big(microsecond, CAST('19700101' AS DATETIME2), {{ moment }}) AS FLOAT)
{% endmacro %}
{% set names_windows = false %}

{# "Maximum capacity specifications": a batch may have 256 MB. Error 8632 comes with more terms. #}
{% set most_terms = 65535 %}
{% set most_columns = 4096 %}
