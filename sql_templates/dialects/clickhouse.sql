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
{% macro exported_time(column) %}{{ d.exported_timestamp(on_first_day(column)) }}{% endmacro %}
{% macro temporal(kind, text) %}
{{ d.exported_time(text | literal) if kind == "time" else d.moment(kind, text | literal) }}
{% endmacro %}

{# Related tables. #}
{% macro exported_days(date) %}
toFloat64(toInt32({{ date }}))
{% endmacro %}
{% macro exported_microseconds(moment) %}
toFloat64(toUnixTimestamp64Micro({{ moment }}))
{% endmacro %}
{% set renames_in_joins = true %}
