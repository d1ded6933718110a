{# Where spark differs from default.sql. #}

{% macro text_type() %}STRING{% endmacro %}

{% macro list_type(element) %}ARRAY<{{ element }}>{% endmacro %}
{% macro json_rows(json, fields) %}
SELECT inline(from_json({{ json }}, 'ARRAY<STRUCT<{{ d.stored_fields(fields) }}>>', map('mode', 'FAILFAST')))
{% endmacro %}
{% macro list_tables(prefix) %}SHOW TABLES LIKE '{{ prefix }}*'{% endmacro %}

{# Scoring and exported SQL. A recursive query stops at 100 levels and a million rows by default. #}
{% macro element(numbers, type, position) %}
CAST(split('{{ numbers | numbers }}', ',') AS ARRAY<{{ type }}>)[{{ position }}]
{% endmacro %}
{% macro positions(count) %}(SELECT CAST(id AS INTEGER) AS i FROM range({{ count }})) AS positions{% endmacro %}
{% macro row_id() %}monotonically_increasing_id(){% endmacro %}
{% macro recursion_limit(levels) %}MAX RECURSION LEVEL {{ levels }}{% endmacro %}
{% macro all_recursive_rows() %}LIMIT ALL{% endmacro %}
{% macro exported_timestamp(column) %}
CASE WHEN typeof({{ column }}) = 'timestamp_ntz'
THEN CAST(timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', CAST({{ column }} AS TIMESTAMP_NTZ)) AS DOUBLE)
ELSE CAST(unix_micros(CAST({{ column }} AS TIMESTAMP)) AS DOUBLE) END
{% endmacro %}
{% macro exported_time(column) %}
CAST(unix_micros(CAST(concat('1970-01-01 ', CAST({{ column }} AS STRING), 'Z') AS TIMESTAMP)) AS DOUBLE)
{% endmacro %}
