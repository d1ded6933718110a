{# Where trino differs from default.sql. It is a dialect of exported SQL alone. #}

{# Without a precision, these round to milliseconds. #}
{% set moment_types = {"date": "DATE", "timestamp": "TIMESTAMP(6)", "time": "TIME(6)"} %}
{% macro bare_number(column) %}{{ column }}{% endmacro %}
{# Java reads 12d and 12f as 12. #}
{% macro exported_number(column) %}
CASE WHEN NOT regexp_like({{ d.text(column) }}, '[dfxDFX]') AND abs({{ d.double(column) }}) <= 1.7976931348623157e308
    {{- " " }}THEN {{ d.double(column) }} END
{% endmacro %}
{# A plain cast would drop a zone. #}
{% macro exported_timestamp(column) %}
CASE WHEN typeof({{ column }}) LIKE '%zone'
    {{- " " }}THEN CAST(at_timezone(CAST({{ column }} AS TIMESTAMP(6) WITH TIME ZONE), 'UTC') AS TIMESTAMP(6))
    {{- " " }}ELSE {{ d.moment("timestamp", column) }} END
{% endmacro %}

{# Related tables. #}
{% macro exported_days(date) %}
CAST(date_diff('day', DATE '1970-01-01', {{ date }}) AS DOUBLE)
{% endmacro %}
{% macro exported_microseconds(moment) %}
(date_diff('second', TIMESTAMP '1970-01-01 00:00:00', date_trunc('second', {{ moment }})) * 1e6
    + CAST(substr(CAST({{ moment }} AS VARCHAR), -6) AS DOUBLE))
{% endmacro %}
