{# Portable SQL. A dialect's own file overrides only the macros that differ. #}

{% macro double_type() %}DOUBLE{% endmacro %}
{% macro text_type() %}VARCHAR{% endmacro %}
{% macro double(value) %}CAST({{ value }} AS {{ d.double_type() }}){% endmacro %}
{% macro text(value) %}CAST({{ value }} AS {{ d.text_type() }}){% endmacro %}

{% macro create_temporary(table) %}CREATE TEMPORARY TABLE {{ table }}{% endmacro %}
{% macro drop_temporary(table) %}DROP TABLE IF EXISTS {{ table }}{% endmacro %}

{# The stored tables. A `field` is a Field of export/table_columns.py. #}
{% macro list_type(element) %}{{ element }}[]{% endmacro %}
{% macro stored_type(field) %}
{% set element = {"text": d.text_type(), "integer": "BIGINT", "double": d.double_type(), "boolean": "BOOLEAN"}[field.type] %}
{{ d.list_type(element) if field.is_list else element }}
{% endmacro %}
{% macro stored_fields(fields) %}
{% for field in fields %}{{ field.name | name }} {{ d.stored_type(field) }}{{ ", " if not loop.last else "" }}{% endfor %}
{% endmacro %}
{% macro json_rows(json, fields) %}
SELECT unnest(parsed) FROM unnest(CAST(CAST({{ json }} AS JSON) AS STRUCT({{ d.stored_fields(fields) }})[])) AS list (parsed)
{% endmacro %}
{% macro list_tables(prefix) %}
SELECT table_name AS "tableName"
FROM information_schema.tables
WHERE table_catalog = current_database() AND table_schema = current_schema() AND table_name LIKE '{{ prefix }}%'
{% endmacro %}

{# Reading a source's columns. #}
{% macro whole_number(value) %}CAST({{ value }} AS BIGINT){% endmacro %}
{% macro exact_text(value) %}{{ d.text(value) }}{% endmacro %}
{% macro finite_or_null(value) %}
CASE WHEN abs({{ d.double(value) }}) < {{ d.double("'Infinity'") }} THEN {{ d.double(value) }} END
{% endmacro %}
{% macro days_of(date) %}CAST({{ date }} - DATE '1970-01-01' AS {{ d.double_type() }}){% endmacro %}
{% macro microseconds_of(moment) %}
CAST(extract(epoch FROM {{ moment }}) * 1000000 AS {{ d.double_type() }})
{% endmacro %}
{% macro inlined() %}NOT MATERIALIZED{% endmacro %}
