{# DuckDB only. A row if a table or view has the name whose quoted `parts` are given. #}
{% macro quoted(column) %}'"' || replace({{ column }}, '"', '""') || '"'{% endmacro %}
WITH known AS (
    SELECT
        {{ quoted("table_catalog") }} AS catalog,
        {{ quoted("table_schema") }} AS schema,
        {{ quoted("table_name") }} AS name,
        in_search_path(table_catalog, table_schema) AS is_in_path,
        table_catalog = current_database() AS is_current
    FROM information_schema.tables
)
SELECT 1 AS found
FROM known
WHERE lower({{ parts | join(".") | literal }}) IN (
    lower(concat_ws('.', catalog, schema, name)),
    CASE WHEN schema = '"main"' THEN lower(concat_ws('.', catalog, name)) END,
    CASE WHEN is_current OR is_in_path THEN lower(concat_ws('.', schema, name)) END,
    CASE WHEN is_in_path THEN lower(name) END
)
