{# DuckDB only. One row: whether the database is `read_only`, and whether it `has_macro`. #}
SELECT
    (SELECT readonly FROM duckdb_databases() WHERE database_name = current_database()) AS read_only,
    EXISTS (
        SELECT 1
        FROM duckdb_functions()
        WHERE database_name = current_database()
            AND schema_name = current_schema()
            AND function_type = 'table_macro'
            AND lower(function_name) = lower({{ macro | literal }})
    ) AS has_macro
