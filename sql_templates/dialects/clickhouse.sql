{# Where clickhouse differs from default.sql. It is a dialect of exported SQL alone. #}

{% set parses_spelled_numbers = true %}

{# A cast refuses NULL unless its type allows it. DateTime has no fractions, and Date ends in 2149. #}
{% set moment_types = {"date": "Nullable(Date32)", "timestamp": "Nullable(DateTime64(6, 'UTC'))"} %}
{% macro double_type() %}Nullable(Float64){% endmacro %}
{% macro text_type() %}Nullable(String){% endmacro %}
{% macro whole_number(value) %}CAST({{ value }} AS Nullable(Int64)){% endmacro %}
{% macro is_text(column) %}toTypeName({{ column }}) LIKE '%String%'{% endmacro %}
{% macro has_digit(column) %}match({{ d.text(column) }}, '[0-9]'){% endmacro %}
{% macro matches(text, pattern) %}match({{ text }}, {{ ("^(" ~ pattern ~ ")$") | literal }}){% endmacro %}
{# A cast gives NULL for most words, but 0 for a lone sign or point. #}
{% set casts_fail = false %}
{% macro number_in(text) %}
CASE WHEN {{ d.matches(text, d.plain_number) }} THEN toFloat64OrNull({{ text }}) END
{% endmacro %}
{% macro exported_integer(column) %}
CASE WHEN {{ d.has_digit(column) }} THEN {{ d.whole_number(column) }} END
{% endmacro %}
{% macro exported_number(column) %}
CASE WHEN match({{ d.text(column) }}, '^[-+]?[.]?[0-9](.*[0-9.])?$|^(true|false)$') AND isFinite({{ d.double(column) }})
    {{- " " }}THEN {{ d.double(column) }} END
{% endmacro %}
{# isFinite takes no decimal, and a sum takes no text. #}
{% macro is_finite(column) %}isFinite({{ column }} + 0.0){% endmacro %}
{% macro bare_number(column) %}{{ column }}{% endmacro %}
{% macro bare_integer(column) %}CASE WHEN {{ is_finite(column) }} THEN {{ whole_number(column) }} END{% endmacro %}
{% set reads_words = "guarded" %}
{% macro only_text(column, trim) %}{{ trim | each([column]) }}{% endmacro %}
{% macro bare_text(column, trim) %}{{ trim | each(["toString(#)" | each([column])]) }}{% endmacro %}
{% set tells_text_from_numbers = true %}
{% set excluding = "EXCEPT" %}
{% macro exported_boolean(column) %}CAST({{ column }} AS Nullable(Bool)){% endmacro %}
{% macro on_first_day(time) %}concat('1970-01-01 ', {{ d.text(time) }}){% endmacro %}
{# Empty text would be midnight. #}
{% macro exported_time(column) %}
CASE WHEN {{ d.text(column) }} LIKE '%:%' THEN {{ d.exported_timestamp(on_first_day(column)) }} END
{% endmacro %}
{% macro temporal(kind, text) %}
{{ d.exported_timestamp(on_first_day(text | literal)) if kind == "time" else d.moment(kind, text | literal) }}
{% endmacro %}

{# Related tables. #}
{% macro exported_days(date) %}
toFloat64(toInt32({{ date }}))
{% endmacro %}
{% macro exported_microseconds(moment) %}
toFloat64(toUnixTimestamp64Micro({{ moment }}))
{% endmacro %}
{% set renames_in_joins = true %}

{# max_query_size; and max_ast_elements, 50,000, of which a term with its operator takes three. Sums are
   bracketed to stay within max_parser_depth and max_ast_depth, 1,000. #}
{% set longest_statement = 262144 %}
{% set most_terms = 16666 %}
{% set deepest_case = 24 %}
{% set most_packed_features = 1000 %}
{% set binds_values = true %}
{% macro let(name, value) %}arrayMap({{ name }} -> {{ caller() }}, [{{ value }}])[1]{% endmacro %}
{% macro array_of() %}[{{ caller() }}]{% endmacro %}
{# A list that a lambda takes from outside is copied for each call. A number read from text may lose a bit. #}
{% set repeats_lists = true %}
{% macro constants(numbers, type) %}[{{ numbers | numbers }}]{% endmacro %}
{% macro integer(value) %}{{ d.whole_number(value) }}{% endmacro %}
{# With arrayMap, a block's `cells` would be copied for all trees at once. The fold hands them on. #}
{% macro mapped(numbers) %}
arrayFold(
(held, item) -> (held.1, arrayPushBack(held.2, arrayMap(cells -> {{ caller() }}, [held.1])[1])),
{{ d.constants(numbers, "INTEGER") }}, (cells, emptyArrayInt32())).2
{% endmacro %}
{% macro summed(array) %}arraySum(step -> toFloat64({{ caller() }}), {{ array }}){% endmacro %}
{% macro repeated(start, times) %}
arrayFold((step, unused) -> toInt32(assumeNotNull({{ caller() }})), range({{ times }}), toInt32({{ start }}))
{% endmacro %}
{% set primary_key = "" %}
{% macro keyed_layout(key) %}ENGINE = MergeTree ORDER BY {{ key }}{% endmacro %}
{# VALUES reads numbers as text. #}
{% macro inserted_rows(rows) %}
SELECT untuple(arrayJoin([
{{ rows | join(",\n") }}
]))
{% endmacro %}
