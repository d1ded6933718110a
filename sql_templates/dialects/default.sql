{# Portable SQL. A dialect's own file overrides only the macros that differ. #}

{# What Python asks, through sql/dialects.py. The case in which a name without quotes is kept: #}
{% set unquoted_case = "" %}
{% set has_table_macros = false %}
{% set has_transactions = true %}
{# Whether it has the functions for every style of data/parsing/spellings.sql. #}
{% set parses_any_spelling = false %}
{# The most nodes to score as CASE and not by lookups, and any lower limit for a sum of trees. With so
   many rows, small trees are worth writing as CASE however many they are. #}
{% set most_nodes_as_case = 100000 %}
{% set most_summed_nodes_as_case = none %}
{% set case_pays_from_rows = none %}
{# For exports. How many CASEs its parser can nest, with room for the query around them and for reading
   a column; and whether functions and brackets use up that room too. #}
{% set deepest_case = 8 %}
{% set has_short_parser_stack = false %}
{# The most bytes in a statement. Where the engine has no lower limit, planning would take many minutes.
   And any limit on its names and constants, and on the columns of a SELECT (here BigQuery's). #}
{% set longest_statement = 64000000 %}
{% set most_terms = none %}
{% set most_columns = 10000 %}
{# The most tests that it can compile as CASE. #}
{% set most_compiled_tests = none %}
{# Whether it has arrays and `let`; and for how many features, if any, it walks trees in them (packed.sql). #}
{% set binds_values = false %}
{% set most_packed_features = none %}
{% set needs_translating = false %}
{% set allows_dots_in_names = true %}
{% set parses_spelled_numbers = false %}
{% set has_durations = false %}
{# Whether a cast of a time with a zone gives something other than UTC. #}
{% set keeps_local_time = false %}
{% set ignores_trailing_spaces = false %}

{% macro double_type() %}DOUBLE{% endmacro %}
{% macro text_type() %}VARCHAR{% endmacro %}
{% macro double(value) %}CAST({{ value }} AS {{ d.double_type() }}){% endmacro %}
{% macro text(value) %}CAST({{ value }} AS {{ d.text_type() }}){% endmacro %}

{% macro create_temporary(table) %}CREATE TEMPORARY TABLE {{ table }}{% endmacro %}
{% macro drop_temporary(table) %}DROP TABLE IF EXISTS {{ table }}{% endmacro %}
{% macro new_name(parts) %}{{ parts[-1] }}{% endmacro %}

{# The stored tables. A `field` is a Field of store/table_columns.py. #}
{% macro list_type(element) %}{{ element }}[]{% endmacro %}
{% macro stored_type(field) %}
{% set types = {"text": d.text_type(), "integer": "BIGINT", "double": d.double_type(), "boolean": "BOOLEAN"} %}
{{ d.list_type(types[field.type]) if field.is_list else types[field.type] }}
{% endmacro %}
{% macro stored_fields(fields) %}
{% for field in fields %}{{ field.name | name }} {{ d.stored_type(field) }}
    {{- ", " if not loop.last else "" }}{% endfor %}
{% endmacro %}
{% macro stored_layout() %}{% endmacro %}
{% macro delete_model(table, model) %}DELETE FROM {{ table }} WHERE model = {{ model }}{% endmacro %}
{% macro json_rows(json, fields) %}
SELECT unnest(parsed) FROM unnest(CAST(CAST({{ json }} AS JSON) AS STRUCT({{ d.stored_fields(fields) }})[]))
    AS list (parsed)
{% endmacro %}

{# Reading a source's columns. #}
{% macro whole_number(value) %}CAST({{ value }} AS BIGINT){% endmacro %}
{% macro exact_text(value) %}{{ d.text(value) }}{% endmacro %}
{% macro finite_or_null(value) %}
CASE WHEN abs({{ d.double(value) }}) < {{ d.double("'Infinity'") }} THEN {{ d.double(value) }} END
{% endmacro %}
{# Whether all of `text` fits a regular expression, and the plain number that it spells, or NULL. #}
{% macro matches(text, pattern) %}{{ text }} ~ {{ ("^(" ~ pattern ~ ")$") | literal }}{% endmacro %}
{% macro number_in(text) %}TRY_CAST({{ text }} AS {{ d.double_type() }}){% endmacro %}
{% macro is_iso_moment(text) %}
{% set day = "[1-9]\\d{3}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])" %}
{{ d.matches(text, day ~ "([ T]([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d{1,6})?)?Z?)?") }}
{% endmacro %}
{# Each character of `old` becomes the one at its place in `new`, or is dropped. #}
{% macro translated(text, old, new) %}
{% for _ in old %}replace({% endfor %}{{ text }}{% for sign in old | reverse %}, {{ sign | literal }},
    {{- " " }}{{ new[loop.revindex0 : loop.revindex] | literal }}){% endfor %}
{% endmacro %}
{# A select list that makes a row of `place` and `cell` from each of `count` expressions. #}
{% macro one_per_row(expressions, count) %}
unnest(ARRAY[{{ range(count) | join }}]) AS place, unnest(ARRAY[{{ expressions }}]) AS cell
{% endmacro %}
{% macro interval(value) %}CAST({{ value }} AS INTERVAL){% endmacro %}
{% macro seconds_of(duration) %}({{ d.microseconds_of(d.interval(duration)) }} / 1000000){% endmacro %}
{% macro stored_timestamp(column) %}{{ d.microseconds_of(column) }}{% endmacro %}

{# Scoring. An array of constant numbers of one `type`, or of the expressions in the call block.
   `at` and `element` look up a position, counted from 0. #}
{% macro constants(numbers, type) %}(CAST('{{ "{" }}{{ numbers | numbers }}{{ "}" }}' AS {{ type }}[])){% endmacro %}
{% macro array_of() %}ARRAY[{{ caller() }}]{% endmacro %}
{% macro at(array, position) %}{{ array }}[{{ position }} + 1]{% endmacro %}
{% macro element(numbers, type, position) %}{{ d.at(d.constants(numbers, type), position) }}{% endmacro %}
{# The call block, in which a `name` stands for a `value` that is worked out once. #}
{% macro let(name, value) %}
(SELECT {{ caller() }}
FROM (SELECT {{ value }} AS {{ name }} {{ d.computed_once() }}) AS bound)
{% endmacro %}
{# Whether a list of constants is better written at each use than named. #}
{% set repeats_lists = false %}
{% macro integer(value) %}CAST({{ value }} AS INTEGER){% endmacro %}
{# Loops within a row, over the call block: an array of it for each `item` of some `numbers`; its
   sum for each `step` in an `array`; and `step` after it was set to the block so many `times`. #}
{% macro mapped(numbers) %}
ARRAY(SELECT {{ caller() }} FROM unnest({{ d.constants(numbers, "INTEGER") }}) AS items (item))
{% endmacro %}
{% macro summed(array) %}(SELECT sum({{ caller() }}) FROM unnest({{ array }}) AS steps (step)){% endmacro %}
{% macro repeated(start, times) %}
(
    WITH RECURSIVE walk (step, remaining) AS (
        SELECT {{ start }}, {{ times }}
        UNION ALL
        SELECT {{ caller() }}, remaining - 1 FROM walk WHERE remaining > 0
    )
    SELECT step FROM walk WHERE remaining = 0
)
{% endmacro %}
{# The first `count` of the steps in an `array` that are not -1. #}
{% macro first_steps(array, count) %}(array_remove({{ array }}, -1))[1 : CAST({{ count }} AS INTEGER)]{% endmacro %}
{% macro positions(count) %}generate_series(0, {{ count - 1 }}) AS positions (i){% endmacro %}
{% macro row_id() %}row_number() OVER (){% endmacro %}
{% set has_recursive_queries = true %}
{% macro portable_text(value, type) %}{{ d.text(value) }}{% endmacro %}
{% macro computed_once() %}{% endmacro %}
{% macro greatest(values) %}greatest({{ values | join }}){% endmacro %}
{% macro least(values) %}least({{ values | join }}){% endmacro %}
{# The value at `place` among the sorted `values`. Without arrays to sort, they must be repeated: it
   is the one that has `place` others before it, where ties keep their order. #}
{% macro sorted_at(values, place) %}
{% if values | length == 3 %}
{{ d.greatest([d.least(values[:2]), d.least([d.greatest(values[:2]), values[2]])]) }}
{% else %}
CASE {{ place }}
{% for value in values[:-1] %}
    {% set own = loop.index0 %}
WHEN 0{% for other in values %}{% if loop.index0 != own %}
    {{- " " }}+ CASE WHEN {{ other }} {{ "<=" if loop.index0 < own else "<" }} {{ value }} THEN 1
    {{- " " }}ELSE 0 END{% endif %}{% endfor %} THEN {{ value }}
{% endfor %}
ELSE {{ values[-1] }}
END
{% endif %}
{% endmacro %}

{# Exported SQL, for a column in which training saw nothing to respell. Whether it holds a number other than NaN
   and the infinities; and that number, to compare. Between them, they read text rightly or fail. #}
{% macro is_finite(column) %}abs({{ d.double(column) }}) <= 1.7976931348623157e308{% endmacro %}
{# Whether a WHERE may miss NaN in a Parquet file, whose statistics leave it out. #}
{% set trusts_statistics = false %}
{% macro bare_number(column) %}{{ d.double(column) }}{% endmacro %}
{% macro bare_integer(column) %}{{ d.exported_integer(column) }}{% endmacro %}
{# How a column of numbers with a word such as NA is read: "as numbers" are, "by nullif", or "guarded". #}
{% set reads_words = "as numbers" %}
{# The column as text that compares by its characters, in the pattern `trim`. `only_text` lets no boolean pass
   for a word, and perhaps no number for its digits. #}
{% macro bare_text(column, trim) %}{{ d.exactly(trim | each([d.exact_text(column)])) }}{% endmacro %}
{% macro only_text(column, trim) %}{{ d.bare_text(column, trim) }}{% endmacro %}
{% set tells_text_from_numbers = false %}
{% macro lowered(column, trim) %}lower({{ d.bare_text(column, trim) }}){% endmacro %}
{# For a kind of moment that needs no cast, the patterns of its value, of any guard, and of a constant in UTC. A
   text in quotes takes the column's type, with or without a zone. #}
{% set bare_moments = {} %}
{# Whether it has an `any_microseconds`, which takes a date or timestamp of any type, in UTC, and fails on text. #}
{% set counts_any_moment = false %}
{# How a SELECT leaves out columns: by a word after the star, or by carrying the table's `row_of` as one value. #}
{% set excluding = "" %}
{% set carries_rows = false %}

{# For any other column, and in the macro: the column as a value that trees compare, NULL if it is missing. #}
{% macro exported_number(column) %}
CASE WHEN {{ d.is_finite(column) }} THEN {{ d.double(column) }} END
{% endmacro %}
{% macro exported_integer(column) %}{{ d.whole_number(column) }}{% endmacro %}
{% macro exported_boolean(column) %}CAST({{ column }} AS BOOLEAN){% endmacro %}
{% macro exported_date(column) %}{{ d.moment("date", column) }}{% endmacro %}
{% macro exported_timestamp(column) %}{{ d.moment("timestamp", column) }}{% endmacro %}
{% macro exported_time(column) %}{{ d.moment("time", column) }}{% endmacro %}
{% macro exported_duration(column) %}{{ d.exported_number(column) }}{% endmacro %}
{# Such a date or timestamp, counted from 1970. #}
{% macro exported_days(date) %}CAST({{ date }} - DATE '1970-01-01' AS {{ d.double_type() }}){% endmacro %}
{% macro exported_microseconds(moment) %}
CAST(extract(epoch FROM {{ moment }}) * 1000000 AS {{ d.double_type() }})
{% endmacro %}
{# Whether timestamps and times are exported as microseconds, and not in their own types. #}
{% set counts_microseconds = false %}
{% set moment_types = {"date": "DATE", "timestamp": "TIMESTAMP", "time": "TIME"} %}
{% macro moment(kind, value) %}CAST({{ value }} AS {{ d.moment_types[kind] }}){% endmacro %}
{% macro temporal(kind, text) %}{{ d.moment(kind, text | literal) }}{% endmacro %}
{# Conditions on a column of any type. The first is empty where a query cannot ask for the type. #}
{% macro is_text(column) %}{% endmacro %}
{% macro has_digit(column) %}{{ d.matches(d.text(column), ".*[0-9].*") }}{% endmacro %}
{% macro has_offset(column) %}
({{ d.is_text(column) }} AND {{ d.matches(d.text(column), ".*:[0-9.]+ ?(Z|[-+][0-9:]+)") }})
{% endmacro %}
{# Whether a `mark` between groups of digits stands where none can, as the comma does in 1,5. #}
{% macro is_misgrouped(text, mark) %}
{{ d.matches(text, ".*[0-9][" ~ mark ~ "]([0-9]([^0-9].*)?|[0-9]{2}([^0-9" ~ mark ~ "].*)?|[0-9]{4}.*)") }}
{% endmacro %}
{# Whether a cast of odd text is an error; and the number that all of a text spells, or that, or NULL. #}
{% set casts_fail = true %}
{% macro checked_double(text) %}{{ d.double(text) if d.casts_fail else d.number_in(text) }}{% endmacro %}
{% set plain_number = " *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *" %}
{# Whether text such as NA must be kept from a cast. #}
{% set guards_casts = false %}
{# The number that a column holds, or that its `text` spells. #}
{% macro number_of(column, text) %}{{ d.number_in(text) }}{% endmacro %}
{# Around a finished text, where `exact_text` cannot make it compare by its characters. #}
{% macro exactly(text) %}{{ text }}{% endmacro %}
{% macro without_last_sign(text) %}trim(TRAILING '-' FROM {{ text }}){% endmacro %}
{% macro spelled_truth(text) %}
CASE WHEN lower({{ text }}) IN ('1', '1.0', 'true', 't', 'yes', 'y') THEN 1
    {{- " " }}WHEN lower({{ text }}) IN ('0', '0.0', 'false', 'f', 'no', 'n') THEN 0 END
{% endmacro %}
{% set longest_list = 1000000 %}

{# An exported model table. Its `fields` are (name, type), and the first is the key. #}
{% set substring = "substring" %}
{% macro long_text_type() %}{{ d.text_type() }}{% endmacro %}
{% macro field_type(type) %}
{{ {"integer": "INTEGER", "double": d.double_type(), "text": d.long_text_type()}[type] }}
{% endmacro %}
{% set primary_key = " PRIMARY KEY" %}
{% macro keyed_layout(key) %}{% endmacro %}
{% macro create_keyed(table, fields) %}
CREATE TABLE {{ table }} (
{% for name, type in fields %}
  {{ name }} {{ d.field_type(type) }}{{ d.primary_key if loop.first else "" }}{{ "" if loop.last else "," }}
{% endfor %}
) {{ d.keyed_layout(fields[0][0]) }}
{% endmacro %}
{% macro inserted_row(cells) %}({{ cells | join }}){% endmacro %}
{% macro inserted_rows(rows) %}
VALUES
{{ rows | join(",\n") }}
{% endmacro %}

{# The sum of doubles that depends least on their order. #}
{% set steady_sum = "sum" %}

{# Whether a SELECT has a WINDOW clause, and a window may be partitioned by a double. #}
{% set names_windows = true %}
{% set partitions_by_doubles = true %}
{# Whether, among several joins, `t.*` renames the columns that another table has too. #}
{% set renames_in_joins = false %}
{# Ends a wide SELECT, so that the planner does not try each of its expressions after a later join. #}
{% macro planned_apart() %}{% endmacro %}
{# Ends a SELECT of constants. #}
{% macro no_table() %}{% endmacro %}
{# The frame of the rows that have a lower value in a `column` of distinct ones. #}
{% macro lower_than(column) %}ORDER BY {{ column }} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING{% endmacro %}
{# A whole number in a type whose sum over many rows does not overflow. #}
{% macro summable(value) %}{{ d.whole_number(value) }}{% endmacro %}

{# Training #}

{% macro infinity() %}{{ d.double("'Infinity'") }}{% endmacro %}
{# After some rows: joins each to those of an engine's `lookup` that have this `address`. #}
{% macro look_up(lookup, name, address, is_optional=false) %}
{{ "LEFT " if is_optional else "" }}JOIN ({{ lookup }}) AS {{ name }} ON {{ name }}.address = {{ address }}
{% endmacro %}
{% macro single(value) %}CAST({{ value }} AS REAL){% endmacro %}
{# Whether 32-bit floats may be worked on as they are, with no error on underflow. #}
{% set has_single_arithmetic = true %}
{% macro narrow_key_type() %}INTEGER{% endmacro %}
{% macro bin_type() %}SMALLINT{% endmacro %}
{% macro rounded_down(value) %}floor({{ value }}){% endmacro %}
{% macro shifted(value, bits) %}({{ value }} >> {{ bits }}){% endmacro %}
{% macro quotient(dividend, divisor) %}({{ dividend }} / {{ divisor }}){% endmacro %}
{# Of two values that are never NULL. #}
{% macro larger(a, b) %}greatest({{ a }}, {{ b }}){% endmacro %}
{% macro smaller(a, b) %}least({{ a }}, {{ b }}){% endmacro %}
{# The exponential of a score, which may be far out. #}
{% macro bounded_exp(value) %}exp({{ value }}){% endmacro %}
{# In a list of columns: one row for each element of an array. #}
{% macro each_of(array) %}unnest({{ array }}){% endmacro %}
{# The 0 or 1 at a `position` of some binary `digits`. A long text is read faster than a long array. #}
{% macro bit(digits, position) %}get_bit(CAST('{{ digits }}' AS BIT VARYING), {{ position }}){% endmacro %}
{% macro by_code_point(text) %}{{ text }} COLLATE "C"{% endmacro %}

{# Follows a table, and keeps about this share of its rows. #}
{% macro sampled(share) %}WHERE random() < {{ share | literal }}{% endmacro %}

{# Ends the columns of a work table; and that table, with the `id` of each row. #}
{% macro id_column(is_numbered) %}, {{ d.row_id() }} AS id{% endmacro %}
{% macro with_ids(table, is_numbered) %}{{ table }}{% endmacro %}
{% macro rewrite_temporary(table) %}CREATE OR REPLACE TEMPORARY TABLE {{ table }}{% endmacro %}

{# In a list of columns: one row for each number from 0 to `stop` - 1. #}
{% macro numbers_below(stop) %}generate_series(0, CAST(({{ stop }}) AS INTEGER) - 1){% endmacro %}

{# A query with the given numeric columns: (quoted name, is integer, values, is constant). #}
{% macro inline(columns) %}
SELECT
{% for name, is_integer, values, is_constant in columns %}
    {% set type = "INTEGER" if is_integer else d.double_type() %}
    {% if not is_constant %}unnest(CAST('{{ d.array_text(values) }}' AS {{ type }}[]))
    {%- elif values[0] is none %}CAST(NULL AS {{ type }})
    {%- else %}CAST('{{ values[:1] | numbers }}' AS {{ type }})
    {%- endif %} AS {{ name }}{{ "" if loop.last else "," }}
{% endfor %}
{% endmacro %}
{% macro array_text(values) %}{{ "{" }}{{ values | numbers }}{{ "}" }}{% endmacro %}

{# One row per row of `source` and feature: the `carried` columns, `feature`, and `caller(feature)` as `x`. #}
{% macro stack(source, carried, features) %}
SELECT
    {% if carried %}{{ carried }},{% endif +%}
    unnest(ARRAY[{{ features | join }}]) AS feature,
    unnest(ARRAY[{{ d.listed(features, caller) }}]) AS x
FROM {{ source }}
{% endmacro %}
{# What the macro `write` makes of each of the `items`, with commas between. #}
{% macro listed(items, write) %}
{% for item in items %}{{ write(item) }}{{ "" if loop.last else ", " }}{% endfor %}
{% endmacro %}
{# Marks a CTE that is cheaper to work out at each use than to keep. #}
{% set inlined = "NOT MATERIALIZED" %}
{# And one that is to be finished, on all threads, before a step that only one can take. #}
{% set materialised = "MATERIALIZED" %}
