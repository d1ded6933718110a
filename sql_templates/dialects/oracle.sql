{# Where oracle differs from default.sql. It is a dialect of exported SQL alone. #}

{% set unquoted_case = "upper" %}
{% set keeps_local_time = true %}

{# DOUBLE PRECISION is a NUMBER, which ends below 1e126. Casts of text follow the session's formats. #}
{% macro double_type() %}BINARY_DOUBLE{% endmacro %}
{% macro text(value) %}to_char({{ value }}){% endmacro %}
{% macro whole_number(value) %}CAST({{ value }} AS NUMBER(19)){% endmacro %}
{% macro number_in(text) %}CAST({{ text }} AS BINARY_DOUBLE DEFAULT NULL ON CONVERSION ERROR){% endmacro %}
{% macro is_finite(column) %}abs({{ d.double(column) }}) < BINARY_DOUBLE_INFINITY{% endmacro %}
{% macro exported_boolean(column) %}{{ column }}{% endmacro %}
{% macro exported_date(column) %}trunc(CAST({{ column }} AS DATE)){% endmacro %}
{# There is no TIME: a time of day is an INTERVAL DAY TO SECOND. #}
{% macro exported_time(column) %}{{ column }}{% endmacro %}
{% macro temporal(kind, text) %}
{% if kind == "time" %}INTERVAL {{ text | literal }} HOUR TO SECOND
{% else %}{{ d.moment_types[kind] }} {{ text | literal }}
{% endif %}
{% endmacro %}
{% set longest_list = 1000 %}

{# Related tables. #}
{% macro exported_microseconds(moment) %}
CAST((trunc({{ moment }}) - DATE '1970-01-01') * 86400000000
    + to_number(to_char({{ moment }}, 'SSSSSFF6')) AS BINARY_DOUBLE)
{% endmacro %}
{% macro no_table() %}FROM dual{% endmacro %}
{% set names_windows = false %}

{# "Logical database limits" caps columns, but not a statement. VALUES takes several rows only since 23. #}
{% set most_columns = 1000 %}
{% set substring = "substr" %}
{% macro long_text_type() %}VARCHAR2(4000){% endmacro %}
{% macro inserted_row(cells) %}SELECT {{ cells | join }} FROM dual{% endmacro %}
{% macro inserted_rows(rows) %}{{ rows | join(" UNION ALL\n") }}{% endmacro %}
