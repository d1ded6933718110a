{# Where spark differs from default.sql. #}

{% macro list_type(element) %}ARRAY<{{ element }}>{% endmacro %}
{% macro json_rows(json, fields) %}
SELECT inline(from_json({{ json }}, 'ARRAY<STRUCT<{{ d.stored_fields(fields) }}>>', map('mode', 'FAILFAST')))
{% endmacro %}
{% macro list_tables(prefix) %}SHOW TABLES LIKE '{{ prefix }}*'{% endmacro %}
