{# Where duckdb differs from default.sql. #}

{% set has_table_macros = true %}
{% set parses_any_spelling = true %}
{# It pays for every node of a CASE on every batch of rows. #}
{% set most_nodes_as_case = 1100 %}
{% set case_pays_from_rows = 120000 %}
{% set deepest_case = 300 %}
{% set parses_spelled_numbers = true %}
{% set has_durations = true %}

{% macro list_tables(prefix) %}
SELECT
    table_name AS "tableName", table_catalog AS "catalog", table_schema AS "namespace",
    table_catalog = current_database() AND table_schema = current_schema() AS is_current
FROM information_schema.tables
WHERE in_search_path(table_catalog, table_schema) AND table_name LIKE '{{ prefix }}%'
ORDER BY is_current DESC, list_position(current_schemas(false), table_schema) ASC NULLS LAST, table_catalog ASC
{% endmacro %}

{# Reading a source's columns. A collation such as NOCASE survives a cast. #}
{% macro exact_text(value) %}(CAST({{ value }} AS VARCHAR) COLLATE "C"){% endmacro %}
{% macro finite_or_null(value) %}
CASE WHEN isfinite({{ value }}) THEN CAST({{ value }} AS DOUBLE) END
{% endmacro %}
{% macro matches(text, pattern) %}regexp_full_match({{ text }}, {{ pattern | literal }}){% endmacro %}
{% macro number_in(text) %}
CASE WHEN NOT contains({{ text }}, '_') THEN TRY_CAST({{ text }} AS DOUBLE) END
{% endmacro %}
{% macro translated(text, old, new) %}translate({{ text }}, {{ old | literal }}, {{ new | literal }}){% endmacro %}
{% macro days_of(date) %}
CASE WHEN isfinite({{ date }}) THEN CAST({{ date }} - DATE '1970-01-01' AS DOUBLE) END
{% endmacro %}
{% macro microseconds_of(moment) %}CAST(epoch_us({{ moment }}) AS DOUBLE){% endmacro %}
{# Left alone, epoch_us overflows on a far date held in milliseconds, and refuses nanoseconds with
   a zone. The CASE is settled once, when the query is planned. #}
{% macro stored_timestamp(column) %}
CAST(CASE WHEN typeof({{ column }}) = 'TIMESTAMP_NS' THEN epoch_ns(CAST({{ column }} AS TIMESTAMP_NS)) // 1000
    {{- " " }}WHEN suffix(typeof({{ column }}), '_NS') THEN epoch_ns(CAST({{ column }} AS TIMESTAMPTZ_NS)) // 1000
    {{- " " }}WHEN suffix(typeof({{ column }}), 'ZONE') THEN epoch_us(CAST({{ column }} AS TIMESTAMPTZ))
    {{- " " }}ELSE epoch_us(CAST({{ column }} AS TIMESTAMP)) END AS DOUBLE)
{% endmacro %}

{# Scoring and exported SQL. #}
{% macro constants(numbers, type) %}CAST('[{{ numbers | numbers }}]' AS {{ type }}[]){% endmacro %}
{% set binds_values = true %}
{% macro let(name, value) %}list_transform([{{ value }}], lambda {{ name }}: {{ caller() }})[1]{% endmacro %}
{% macro mapped(numbers) %}
list_transform({{ d.constants(numbers, "INTEGER") }}, lambda item: {{ caller() }})
{% endmacro %}
{% macro summed(array) %}list_sum(list_transform({{ array }}, lambda step: {{ caller() }})){% endmacro %}
{% macro repeated(start, times) %}
list_reduce(range({{ times }}), lambda step, _: {{ caller() }}, CAST({{ start }} AS BIGINT))
{% endmacro %}
{% macro first_steps(array, count) %}
list_filter({{ array }}, lambda step: step >= 0)[1 : CAST({{ count }} AS INTEGER)]
{% endmacro %}
{% macro sorted_at(values, place) %}list_sort([{{ values | join }}], 'ASC')[{{ place + 1 }}]{% endmacro %}
{% macro moment_in(text) %}
CASE WHEN {{ d.is_iso_moment(text) }} THEN TRY_CAST({{ text }} AS TIMESTAMP) END
{% endmacro %}
{% macro is_finite(column) %}isfinite({{ column }}){% endmacro %}
{% set trusts_statistics = true %}
{% macro bare_number(column) %}{{ column }}{% endmacro %}
{% set reads_words = "by nullif" %}
{% macro bare_text(column, trim) %}{{ trim | each(["#::text" | each([column])]) }} COLLATE "C"{% endmacro %}
{# Its reader makes a BOOLEAN of a column of F. These functions refuse that, but take an ENUM. #}
{% macro only_text(column, trim) %}
{{ ("substr(#, 1)" if trim == "#" else trim) | each([column]) }} COLLATE "C"
{% endmacro %}
{% set tells_text_from_numbers = true %}
{# A timestamp in quotes would be rounded to the unit of the column. Without the sum, a far date that
   is held in seconds would overflow. #}
{% set bare_moments = {
    "date": ("#", "isfinite(#)", "#"),
    "timestamp": ("epoch_us(# + INTERVAL 0 SECOND)", "", "epoch_us(TIMESTAMP #)"),
    "time": ("#::time", "", "#"),
} %}
{% set counts_any_moment = true %}
{% macro any_microseconds(moment) %}{{ d.double(bare_moments.timestamp[0] | each([moment])) }}{% endmacro %}
{% set excluding = "EXCLUDE" %}
{% set guards_casts = true %}
{% macro is_text(column) %}prefix(typeof({{ column }}), 'VARCHAR'){% endmacro %}
{% macro has_digit(column) %}{{ d.text(column) }} GLOB '*[0-9]*'{% endmacro %}
{# Text with no digit is missing. Other text that is no number fails the cast. #}
{% macro exported_number(column) %}
CASE WHEN isfinite(TRY_CAST({{ column }} AS DOUBLE)) OR {{ d.has_digit(column) }} THEN {{ d.double(column) }} END
{% endmacro %}
{# A plain cast would take the day in the session's zone. #}
{% macro exported_date(column) %}
CASE WHEN suffix(typeof({{ column }}), 'ZONE')
    {{- " " }}THEN CAST(make_timestamp(epoch_us(CAST({{ column }} AS TIMESTAMPTZ))) AS DATE)
    {{- " " }}WHEN isfinite(CAST({{ column }} AS DATE)) THEN CAST({{ column }} AS DATE) END
{% endmacro %}
{% macro exported_time(column) %}{{ d.microseconds_of(d.moment("time", column)) }}{% endmacro %}
{% set counts_microseconds = true %}
{% macro exported_timestamp(column) %}
CASE WHEN {{ d.has_offset(column) }} THEN {{ d.microseconds_of(zoned(column)) }}
    {{- " " }}ELSE {{ d.stored_timestamp(column) }} END
{% endmacro %}
{% macro zoned(column) %}CAST({{ column }} AS TIMESTAMPTZ){% endmacro %}
{% macro exported_duration(column) %}{{ d.seconds_of(column) }}{% endmacro %}

{% macro planned_apart() %}OFFSET 0{% endmacro %}
{% set steady_sum = "fsum" %}
{# Numbering rows takes one thread, but up to a million such ids are joined much faster than rowids. #}
{% macro id_column(is_numbered) %}
{{ ", CAST(row_number() OVER () AS INTEGER) AS id" if is_numbered else "" }}
{% endmacro %}
{% macro with_ids(table, is_numbered) %}
{% if is_numbered %}{{ table }}{% else %}(SELECT rowid AS id, * FROM {{ table }}){% endif %}
{% endmacro %}
{% macro numbers_below(stop) %}CAST(unnest(range({{ stop }})) AS INTEGER){% endmacro %}
{% macro narrow_key_type() %}SMALLINT{% endmacro %}
{% macro bit(digits, position) %}get_bit(CAST('{{ digits }}' AS BIT), {{ position }}){% endmacro %}
{% macro bin_type() %}UTINYINT{% endmacro %}
{% macro quotient(dividend, divisor) %}({{ dividend }} // {{ divisor }}){% endmacro %}
{% macro array_text(values) %}[{{ values | numbers }}]{% endmacro %}
{# From a long table, whole blocks are drawn first, so that the others need not be read. #}
{% macro sampled(share) %}
{% set percent = [(share * 20000) | round(0, "ceil") | int, 100] | min %}
{% if percent < 100 %}TABLESAMPLE {{ percent }} PERCENT (system){% endif +%}
WHERE random() < {{ (share * 100 / percent) | literal }}
{% endmacro %}

{# Any frame is cheap here, and this one shares its sort with the running ones (related_features). #}
{% macro lower_than(column) %}ORDER BY {{ column }} DESC ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING{% endmacro %}
