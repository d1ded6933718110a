{# Where postgres differs from default.sql. #}

{% set unquoted_case = "lower" %}
{% set deepest_case = 300 %}
{% set parses_spelled_numbers = true %}
{% set has_durations = true %}

{% macro double_type() %}DOUBLE PRECISION{% endmacro %}
{% macro text_type() %}TEXT{% endmacro %}

{# information_schema would hide the tables that the user may not read. #}
{% macro list_tables(prefix) %}
SELECT relname AS "tableName", nspname AS "namespace", nspname = current_schema() AS is_current
FROM pg_catalog.pg_class
JOIN pg_catalog.pg_namespace ON pg_namespace.oid = relnamespace
WHERE nspname = ANY (current_schemas(false)) AND relname LIKE '{{ prefix }}%'
ORDER BY array_position(current_schemas(false), nspname)
{% endmacro %}
{% macro json_rows(json, fields) %}
SELECT * FROM json_to_recordset({{ json }}) AS parsed ({{ d.stored_fields(fields) }})
{% endmacro %}

{# Reading a source's columns. A collation may take unequal texts for equal. #}
{% macro exact_text(value) %}(CAST({{ value }} AS TEXT) COLLATE "C"){% endmacro %}
{% macro number_in(text) %}
CASE WHEN {{ d.matches(text, "[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?") }} THEN {{ d.double(text) }} END
{% endmacro %}
{% macro translated(text, old, new) %}translate({{ text }}, {{ old | literal }}, {{ new | literal }}){% endmacro %}
{% macro moment_in(text) %}CASE WHEN {{ d.is_iso_moment(text) }} THEN CAST({{ text }} AS TIMESTAMP) END{% endmacro %}
{% macro days_of(date) %}
CASE WHEN isfinite({{ date }}) THEN CAST({{ date }} - DATE '1970-01-01' AS DOUBLE PRECISION) END
{% endmacro %}
{% macro microseconds_of(moment) %}
CASE WHEN isfinite({{ moment }}) THEN CAST(extract(epoch FROM {{ moment }}) * 1000000 AS DOUBLE PRECISION) END
{% endmacro %}

{% set has_single_arithmetic = false %}
{# It raises on overflow and underflow. #}
{% macro bounded_exp(value) %}exp(least(greatest({{ value }}, -100), 100)){% endmacro %}

{# Scoring and exported SQL. Without OFFSET, a subquery's expression is copied to each use. #}
{% macro sorted_at(values, place) %}
(SELECT v FROM unnest(ARRAY[{{ values | join }}]) AS given (v) ORDER BY v ASC LIMIT 1 OFFSET {{ place }})
{% endmacro %}
{% set binds_values = true %}
{# "PostgreSQL limits": the columns of a result. #}
{% set most_columns = 1664 %}
{% macro computed_once() %}OFFSET 0{% endmacro %}
{% macro is_finite(column) %}
abs({{ column }}{{ "" if column.endswith("::float8") else "::float8" }}) < 'Infinity'
{% endmacro %}
{% macro bare_number(column) %}{{ column }}{% endmacro %}
{% set reads_words = "by nullif" %}
{# The cast is for an enum, and for citext, which heeds no collation. #}
{% macro bare_text(column, trim) %}{{ trim | each(["#::text" | each([column])]) }} COLLATE "C"{% endmacro %}
{% set moment_as_it_is = ("#", "isfinite(#)", "#") %}
{% set bare_moments = {"date": moment_as_it_is, "timestamp": moment_as_it_is, "time": ("#::time", "", "#")} %}
{% set counts_any_moment = true %}
{% macro any_microseconds(moment) %}{{ microseconds_of(moment) }}{% endmacro %}
{% set carries_rows = true %}
{% macro row_of(alias) %}{{ alias }}{% endmacro %}
{% macro fields_of(row) %}({{ row }}).*{% endmacro %}
{% set guards_casts = true %}
{% macro is_text(column) %}pg_typeof({{ column }}) = ANY (CAST('{text,varchar,bpchar}' AS regtype[])){% endmacro %}
{% macro exported_number(column) %}
CASE WHEN CASE WHEN {{ d.is_text(column) }} THEN {{ d.has_digit(column) }}
    {{- " " }}ELSE abs({{ d.double(column) }}) < 'Infinity' END THEN {{ d.double(column) }} END
{% endmacro %}
{# A plain cast would take the time in the session's zone, and drop the offset of a text. #}
{% macro in_utc(column) %}
CASE WHEN pg_typeof({{ column }}) = CAST('timestamptz' AS regtype) OR {{ d.has_offset(column) }}
    {{- " " }}THEN CAST({{ column }} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' ELSE CAST({{ column }} AS TIMESTAMP) END
{% endmacro %}
{% macro exported_timestamp(column) %}
CASE WHEN isfinite(CAST({{ column }} AS DATE)) THEN {{ in_utc(column) }} END
{% endmacro %}
{% macro exported_date(column) %}CAST({{ d.exported_timestamp(column) }} AS DATE){% endmacro %}
{% macro exported_duration(column) %}{{ d.seconds_of(column) }}{% endmacro %}
