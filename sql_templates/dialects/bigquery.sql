{# Where bigquery differs from default.sql. It is a dialect of exported SQL alone. #}

{% set allows_dots_in_names = false %}

{# A TIMESTAMP is cast to a DATETIME in UTC. #}
{% set moment_types = {"date": "DATE", "timestamp": "DATETIME", "time": "TIME"} %}
{% macro double_type() %}FLOAT64{% endmacro %}
{% macro text_type() %}STRING{% endmacro %}
{% macro bare_number(column) %}{{ column }}{% endmacro %}
{% set excluding = "EXCEPT" %}
{% macro number_in(text) %}SAFE_CAST({{ text }} AS FLOAT64){% endmacro %}

{# Related tables. #}
{% macro exported_days(date) %}
CAST(unix_date({{ date }}) AS FLOAT64)
{% endmacro %}
{% macro exported_microseconds(moment) %}
CAST(datetime_diff({{ moment }}, DATETIME '1970-01-01', MICROSECOND) AS FLOAT64)
{% endmacro %}
{% set partitions_by_doubles = false %}

{# "Quotas and limits": a query has at most 1,024K characters. #}
{% set longest_statement = 1024000 %}
{# Flat trees would be twice as long. #}
{% set deepest_case = 24 %}
{% set primary_key = "" %}
