{# Where snowflake differs from default.sql. It is a dialect of exported SQL alone. #}

{% set unquoted_case = "upper" %}
{% set keeps_local_time = true %}

{# What a plain TIMESTAMP means is a setting of the session. #}
{% set moment_types = {"date": "DATE", "timestamp": "TIMESTAMP_NTZ", "time": "TIME"} %}
{% set excluding = "EXCLUDE" %}

{# Related tables. #}
{% macro exported_microseconds(moment) %}
CAST(date_part(epoch_microsecond, {{ moment }}) AS DOUBLE)
{% endmacro %}
{% set names_windows = false %}

{# "Limits on query text size": 1 MB, beyond which a statement cannot be retried. #}
{% set longest_statement = 1000000 %}
{# Flat trees would be twice as long. #}
{% set deepest_case = 24 %}
