{# Where duckdb differs from default.sql. #}

{# Reading a source's columns. A collation such as NOCASE survives a cast. #}
{% macro exact_text(value) %}(CAST({{ value }} AS VARCHAR) COLLATE "C"){% endmacro %}
{% macro finite_or_null(value) %}
CASE WHEN isfinite({{ value }}) THEN CAST({{ value }} AS DOUBLE) END
{% endmacro %}
{% macro days_of(date) %}
CASE WHEN isfinite({{ date }}) THEN CAST({{ date }} - DATE '1970-01-01' AS DOUBLE) END
{% endmacro %}
{% macro microseconds_of(moment) %}CAST(epoch_us({{ moment }}) AS DOUBLE){% endmacro %}
