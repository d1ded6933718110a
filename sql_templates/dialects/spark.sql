{# Where spark differs from default.sql. #}

{% set has_transactions = false %}
{# It pays for compiling a CASE. A sum of many takes minutes, and then runs out of memory. #}
{% set most_nodes_as_case = 4200 %}
{% set most_summed_nodes_as_case = 200 %}
{% set deepest_case = 100 %}
{% set parses_spelled_numbers = true %}
{% set has_durations = true %}

{% macro text_type() %}STRING{% endmacro %}
{% macro new_name(parts) %}{{ parts | join(".") }}{% endmacro %}

{# The stored tables. Plain tables cannot delete rows, but can drop a partition. #}
{% macro stored_layout() %}USING parquet PARTITIONED BY (model){% endmacro %}
{% macro delete_model(table, model) %}
ALTER TABLE {{ table }} DROP IF EXISTS PARTITION (model = {{ model }})
{% endmacro %}
{% macro list_type(element) %}ARRAY<{{ element }}>{% endmacro %}
{% macro json_rows(json, fields) %}
SELECT inline(from_json({{ json }}, 'ARRAY<STRUCT<{{ d.stored_fields(fields) }}>>', map('mode', 'FAILFAST')))
{% endmacro %}
{% macro list_tables(prefix) %}SHOW TABLES LIKE '{{ prefix }}*'{% endmacro %}

{# Scoring and exported SQL. #}
{% macro constants(numbers, type) %}CAST(split('{{ numbers | numbers }}', ',') AS ARRAY<{{ type }}>){% endmacro %}
{% macro array_of() %}`array`({{ caller() }}){% endmacro %}
{% macro at(array, position) %}{{ array }}[{{ position }}]{% endmacro %}
{% macro sorted_at(values, place) %}sort_array(`array`({{ values | join }}))[{{ place }}]{% endmacro %}
{% set binds_values = true %}
{% set most_packed_features = 100000 %}
{% macro let(name, value) %}transform(`array`({{ value }}), {{ name }} -> {{ caller() }})[0]{% endmacro %}
{% set primary_key = "" %}
{% macro keyed_layout(key) %}USING parquet{% endmacro %}
{% macro mapped(numbers) %}transform({{ d.constants(numbers, "INTEGER") }}, item -> {{ caller() }}){% endmacro %}
{% macro summed(array) %}aggregate({{ array }}, 0D, (total, step) -> total + {{ caller() }}){% endmacro %}
{% macro repeated(start, times) %}
aggregate(array_repeat(0, {{ times }}), {{ start }}, (step, unused) -> {{ caller() }})
{% endmacro %}
{% macro first_steps(array, count) %}slice(array_remove({{ array }}, -1), 1, CAST({{ count }} AS INTEGER)){% endmacro %}
{% macro positions(count) %}(SELECT CAST(id AS INTEGER) AS i FROM range({{ count }})) AS positions{% endmacro %}
{% macro portable_text(value, type) %}
{% if type == "timestamp" %}date_format({{ value }}, 'yyyy-MM-dd HH:mm:ss.SSSSSSxxxxx')
{% elif type == "binary" %}hex({{ value }})
{% elif type.startswith(("array", "map", "struct")) %}to_json({{ value }})
{% else %}{{ d.text(value) }}
{% endif %}
{% endmacro %}
{% macro row_id() %}monotonically_increasing_id(){% endmacro %}
{% set has_recursive_queries = false %}
{% macro wall_microseconds(column) %}
CAST(timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', CAST({{ column }} AS TIMESTAMP_NTZ)) AS DOUBLE)
{% endmacro %}
{% macro microseconds_of(column) %}
CASE WHEN typeof({{ column }}) = 'timestamp_ntz'
THEN {{ wall_microseconds(column) }}
ELSE CAST(unix_micros(CAST({{ column }} AS TIMESTAMP_LTZ)) AS DOUBLE) END
{% endmacro %}
{# Only `greatest` refuses text, which all else would cast, with 12d read as 12. #}
{% macro is_finite(column) %}greatest({{ column }}, -double({{ column }})) < double('inf'){% endmacro %}
{% macro bare_number(column) %}{{ column }}{% endmacro %}
{% set reads_words = "guarded" %}
{# Bytes have no collation, and a boolean has no bytes. #}
{% macro only_text(column, trim) %}{{ trim | each(["string(binary(#))" | each([column])]) }}{% endmacro %}
{% macro bare_text(column, trim) %}{{ only_text("string(#)" | each([column]), trim) }}{% endmacro %}
{% set moment_as_it_is = ("#", "# = greatest(#, DATE '0001-01-01')", "#") %}
{% set bare_moments = {"date": moment_as_it_is, "timestamp": moment_as_it_is} %}
{% set carries_rows = true %}
{% macro row_of(alias) %}struct({{ alias }}.*){% endmacro %}
{% macro fields_of(row) %}{{ row }}.*{% endmacro %}
{% set guards_casts = true %}
{% macro is_text(column) %}typeof({{ column }}) LIKE 'string%'{% endmacro %}
{# Java reads 12d and 12f as 12. #}
{% macro is_java_number(text) %}{{ text }} RLIKE '[0-9.][dfDF] *$|[xX].*[pP]'{% endmacro %}
{% macro number_in(text) %}
CASE WHEN NOT {{ is_java_number(text) }} THEN try_cast({{ text }} AS DOUBLE) END
{% endmacro %}
{% macro checked_double(text) %}CASE WHEN NOT {{ is_java_number(text) }} THEN {{ d.double(text) }} END{% endmacro %}
{% macro exported_number(column) %}
CASE WHEN {{ d.is_text(column) }} AND {{ is_java_number(d.text(column)) }} THEN NULL
    {{- " " }}WHEN abs(try_cast({{ column }} AS DOUBLE)) < {{ d.double("'Infinity'") }} OR {{ d.has_digit(column) }}
    {{- " " }}THEN {{ d.double(column) }} END
{% endmacro %}
{# A plain cast would take the day in the session's zone. #}
{% macro exported_date(column) %}
CASE WHEN typeof({{ column }}) = 'timestamp' THEN date_from_unix_date(
    {{- "" }}CAST(floor(unix_micros(CAST({{ column }} AS TIMESTAMP_LTZ)) / 86400000000) AS INTEGER))
    {{- " " }}ELSE CAST({{ column }} AS DATE) END
{% endmacro %}
{# Its CSV reader puts today's date before a time. #}
{% macro exported_time(column) %}
CAST(unix_micros(CAST(concat('1970-01-01 ', substring_index(CAST({{ column }} AS STRING), ' ', -1), 'Z')
    {{- " " }}AS TIMESTAMP_LTZ)) AS DOUBLE)
{% endmacro %}
{% set counts_microseconds = true %}
{# Text without an offset would be taken in the session's zone. #}
{% macro exported_timestamp(column) %}
CASE WHEN {{ d.is_text(column) }} AND NOT {{ d.has_offset(column) }} THEN {{ wall_microseconds(column) }}
    {{- " " }}ELSE {{ d.stored_timestamp(column) }} END
{% endmacro %}
{% macro exported_duration(column) %}{{ d.seconds_of(column) }}{% endmacro %}

{# Reading a source's columns. A collation such as UTF8_LCASE survives a cast to text, but not
   one to bytes. #}
{% macro exact_text(value) %}CAST(CAST(CAST({{ value }} AS STRING) AS BINARY) AS STRING){% endmacro %}
{% macro matches(text, pattern) %}{{ text }} RLIKE {{ ("^(" ~ pattern ~ ")$") | literal }}{% endmacro %}
{% macro translated(text, old, new) %}translate({{ text }}, {{ old | literal }}, {{ new | literal }}){% endmacro %}
{% macro moment_in(text) %}
CASE WHEN {{ d.is_iso_moment(text) }} THEN try_cast({{ text }} AS TIMESTAMP_NTZ) END
{% endmacro %}
{% macro one_per_row(expressions, count) %}posexplode(`array`({{ expressions }})) AS (place, cell){% endmacro %}
{% macro seconds_of(duration) %}
CAST(CAST(CAST({{ duration }} AS INTERVAL SECOND) AS DECIMAL(20, 6)) AS DOUBLE)
{% endmacro %}
{% macro days_of(date) %}CAST(unix_date({{ date }}) AS DOUBLE){% endmacro %}
{% macro exported_days(date) %}{{ d.days_of(date) }}{% endmacro %}

{% macro summable(value) %}CAST({{ value }} AS DECIMAL(20, 0)){% endmacro %}

{# Training. floor gives a BIGINT, and every double from 2^52 up is whole already. #}
{% set has_single_arithmetic = false %}
{% set inlined = "" %}
{% set materialised = "" %}
{% macro look_up(lookup, name, address, is_optional=false) %}
LATERAL VIEW {{ "OUTER " if is_optional else "" }}inline(get({{ lookup }}, CAST({{ address }} AS INT))) {{ name }}
{% endmacro %}
{% macro rounded_down(value) %}
CASE WHEN abs({{ value }}) < 4.6e15 THEN floor({{ value }}) ELSE {{ value }} END
{% endmacro %}
{% macro quotient(dividend, divisor) %}CAST({{ dividend }} DIV {{ divisor }} AS INTEGER){% endmacro %}
{% macro shifted(value, bits) %}shiftright({{ value }}, {{ bits }}){% endmacro %}
{% macro each_of(array) %}explode({{ array }}){% endmacro %}
{% macro bit(digits, position) %}
CAST(substring(CAST('{{ digits }}' AS BINARY), {{ position }} + 1, 1) = X'31' AS INTEGER)
{% endmacro %}
{% macro by_code_point(text) %}{{ text }}{% endmacro %}
{% macro numbers_below(stop) %}explode(sequence(0, CAST(({{ stop }}) AS INTEGER) - 1)){% endmacro %}

{# Spark knows the size of VALUES, and so broadcasts them, but many of them are slow to parse. #}
{% macro inline(columns) %}
{% set n_rows = columns[0][2] | length %}
{% if n_rows * columns | length <= 3000 %}
SELECT * FROM VALUES
{% for row in range(n_rows) %}
    ({% for _, is_integer, values, _ in columns %}
        {{- number(values[row], is_integer) }}{{ "" if loop.last else ", " }}
    {%- endfor %}){{ "" if loop.last else "," }}
{% endfor %}
AS given ({{ columns | map("first") | join }})
{% else %}
SELECT inline(arrays_zip(
{% for name, is_integer, values, _ in columns %}
    {% set type = "INTEGER" if is_integer else "DOUBLE" %}
    TRY_CAST(split('{{ values | numbers }}', ',') AS ARRAY<{{ type }}>){{ "" if loop.last else "," }}
{% endfor %}
)) AS ({{ columns | map("first") | join }})
{% endif %}
{% endmacro %}
{% macro number(value, is_integer) %}
{% if value is none %}CAST(NULL AS {{ "INTEGER" if is_integer else "DOUBLE" }})
{% elif is_integer %}{{ [value] | numbers }}
{% elif value | abs <= 1e308 %}{{ [value] | numbers }}D
{% else %}{{ value | literal }}
{% endif %}
{% endmacro %}

{# Unquoted, the word array makes Spark read a later >> as the end of a type. #}
{% macro stack(source, carried, features) %}
SELECT
    {% if carried %}{{ carried }},{% endif +%}
    `array`({{ features | join }})[stacked_at] AS feature,
    x
FROM {{ source }}
LATERAL VIEW posexplode(`array`({{ d.listed(features, caller) }})) stacked AS stacked_at, x
{% endmacro %}
