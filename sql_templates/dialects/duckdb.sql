{# Where duckdb differs from default.sql. #}
