{# Where postgres differs from default.sql. #}

{% macro json_rows(json, fields) %}
SELECT * FROM json_to_recordset({{ json }}) AS parsed ({{ d.stored_fields(fields) }})
{% endmacro %}
