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

{# query.max-length. An ARRAY[] takes 254 values, and a row needs two for each feature and two more. #}
{% set longest_statement = 1000000 %}
{% set most_packed_features = 126 %}
{% set deepest_case = 24 %}
{# Trino 434 compiled a tree of 350 tests, and failed on one of 600: a Java method has at most 64 KB. #}
{% set most_compiled_tests = 300 %}
{% set binds_values = true %}
{% macro let(name, value) %}transform(ARRAY[{{ value }}], {{ name }} -> {{ caller() }})[1]{% endmacro %}
{% macro constants(numbers, type) %}CAST(split('{{ numbers | numbers }}', ',') AS ARRAY({{ type }})){% endmacro %}
{% macro mapped(numbers) %}transform({{ d.constants(numbers, "INTEGER") }}, item -> {{ caller() }}){% endmacro %}
{% macro summed(array) %}reduce({{ array }}, 0e0, (total, step) -> total + {{ caller() }}, total -> total){% endmacro %}
{% macro repeated(start, times) %}
reduce(repeat(0, {{ times }}), {{ start }}, (step, unused) -> {{ caller() }}, step -> step)
{% endmacro %}
{# Athena makes a table without a location only from a query. #}
{% macro create_keyed(table, fields) %}
CREATE TABLE {{ table }} AS SELECT
{% for name, type in fields %}
  CAST(NULL AS {{ d.field_type(type) }}) AS {{ name }}{{ "" if loop.last else "," }}
{% endfor %}
WITH NO DATA
{% endmacro %}
