{# Portable SQL. A dialect's own file overrides only the macros that differ. #}

{% macro double_type() %}DOUBLE{% endmacro %}
{% macro text_type() %}VARCHAR{% endmacro %}
{% macro double(value) %}CAST({{ value }} AS {{ d.double_type() }}){% endmacro %}
{% macro text(value) %}CAST({{ value }} AS {{ d.text_type() }}){% endmacro %}

{% macro create_temporary(table) %}CREATE TEMPORARY TABLE {{ table }}{% endmacro %}
{% macro drop_temporary(table) %}DROP TABLE IF EXISTS {{ table }}{% endmacro %}
