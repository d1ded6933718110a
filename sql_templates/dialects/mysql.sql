{# Where mysql differs from default.sql. It is a dialect of exported SQL alone. #}

{% set parses_spelled_numbers = true %}
{% set keeps_local_time = true %}

{% set moment_types = {"date": "DATE", "timestamp": "DATETIME(6)", "time": "TIME(6)"} %}
{% macro text_type() %}CHAR{% endmacro %}
{% macro whole_number(value) %}CAST({{ value }} AS SIGNED){% endmacro %}
{% macro is_text(column) %}charset({{ column }}) <> 'binary'{% endmacro %}
{% macro has_digit(column) %}{{ d.text(column) }} REGEXP '[0-9]'{% endmacro %}
{# The usual collations ignore case, accents and trailing spaces. #}
{% macro exactly(text) %}CAST({{ text }} AS BINARY){% endmacro %}
{% macro lowered(column, trim) %}{{ exactly("lower(#)" | each([trim | each([d.text(column)])])) }}{% endmacro %}
{# There is no NaN. A cast reads as much of a text as it can, and makes 0 of none. #}
{% set casts_fail = false %}
{% macro matches(text, pattern) %}{{ text }} REGEXP {{ ("^(" ~ pattern ~ ")$") | literal }}{% endmacro %}
{% macro number_in(text) %}CASE WHEN {{ d.matches(text, d.plain_number) }} THEN {{ d.double(text) }} END{% endmacro %}
{# Nothing refuses text, and only a pattern tells 12 from 12abc. #}
{% macro is_finite(column) %}{{ d.matches(column, d.plain_number) }}{% endmacro %}
{% macro bare_number(column) %}{{ column }} + 0e0{% endmacro %}
{% macro exported_integer(column) %}
CASE WHEN {{ d.matches(d.text(column), d.plain_number) }} THEN CAST({{ column }} AS DECIMAL(65, 9)) END
{% endmacro %}
{% macro exported_time(column) %}
CASE WHEN {{ d.text(column) }} LIKE '%:%' THEN {{ d.moment("time", column) }} END
{% endmacro %}
{% macro exported_boolean(column) %}{{ d.spelled_truth(d.text(column)) }}{% endmacro %}
{# Text that is no date would compare as the year 0. #}
{% macro has_day(column) %}{{ d.text(column) }} REGEXP '^ *[0-9]{4}[-/.]?(0?[1-9]|1[0-2])[-/.]?[0-9]'{% endmacro %}
{% macro exported_date(column) %}CASE WHEN {{ has_day(column) }} THEN {{ d.moment("date", column) }} END{% endmacro %}
{# MariaDB's cast drops the offset of a text, and MySQL's gives the session's time. #}
{% macro in_utc(text) %}
{% set zone = " ?(Z|[-+][0-9:]+)$" | literal %}
subtime(CAST(regexp_replace({{ text }}, {{ zone }}, '') AS DATETIME(6)),
    {{- " " }}rpad(regexp_replace(regexp_replace(regexp_substr({{ text }}, {{ zone }}), '[ :]', ''),
    {{- " " }}'[Z+]', '0'), 7, '0'))
{% endmacro %}
{% macro exported_timestamp(column) %}
CAST(CASE WHEN {{ d.has_offset(column) }} THEN {{ in_utc(d.text(column)) }}
    {{- " " }}WHEN {{ has_day(column) }} THEN {{ d.moment("timestamp", column) }} END AS DATETIME(6))
{% endmacro %}

{# Related tables. #}
{% macro exported_days(date) %}
CAST(datediff({{ date }}, '1970-01-01') AS DOUBLE)
{% endmacro %}
{% macro exported_microseconds(moment) %}
CAST(timestampdiff(MICROSECOND, '1970-01-01', {{ moment }}) AS DOUBLE)
{% endmacro %}

{# max_allowed_packet is 16 MB in MariaDB, and 64 MB in MySQL 8. #}
{% set longest_statement = 16777216 %}
{# Without a LIMIT, a subquery's expression is worked out at each use. #}
{% macro computed_once() %}LIMIT 18446744073709551615{% endmacro %}
{% macro integer(value) %}{{ d.whole_number(value) }}{% endmacro %}
{% macro long_text_type() %}TEXT{% endmacro %}
