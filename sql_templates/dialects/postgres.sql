{# Where postgres differs from default.sql. #}

{% macro double_type() %}DOUBLE PRECISION{% endmacro %}
{% macro text_type() %}TEXT{% endmacro %}

{% macro json_rows(json, fields) %}
SELECT * FROM json_to_recordset({{ json }}) AS parsed ({{ d.stored_fields(fields) }})
{% endmacro %}

{# Scoring and exported SQL. Without OFFSET, a subquery's expression is copied to each use. #}
{% macro computed_once() %}OFFSET 0{% endmacro %}
{% macro exported_number(column) %}
CASE WHEN abs(CAST({{ column }} AS DOUBLE PRECISION)) < 'Infinity' THEN CAST({{ column }} AS DOUBLE PRECISION) END
{% endmacro %}
{% macro exported_date(column) %}
CASE WHEN isfinite(CAST({{ column }} AS DATE)) THEN CAST({{ column }} AS DATE) END
{% endmacro %}
{% macro exported_timestamp(column) %}
CASE WHEN isfinite({{ column }}) THEN {{ d.microseconds_of(column) }} END
{% endmacro %}
