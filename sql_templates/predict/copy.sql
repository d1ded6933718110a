{# DuckDB only. Writes the rows of `query` to `path`, as Parquet if there is no `delimiter`. #}
COPY ({{ query }}) TO {{ path | literal }} (
{% if delimiter %}
    FORMAT csv, HEADER true, DELIMITER {{ delimiter | literal }},
    COMPRESSION {{ "gzip" if gzip else "none" }},
{% else %}
    FORMAT parquet,
{% endif %}
    USE_TMP_FILE false
)
