{# Where redshift differs from default.sql. It is a dialect of exported SQL alone. #}

{% set keeps_local_time = true %}
{% set ignores_trailing_spaces = true %}

{% macro double_type() %}DOUBLE PRECISION{% endmacro %}
{% macro text_type() %}VARCHAR(MAX){% endmacro %}
{% macro number_in(text) %}TRY_CAST(nullif(trim({{ text }}), '') AS DOUBLE PRECISION){% endmacro %}

{# Related tables. #}
{% macro exported_microseconds(moment) %}
CAST(datediff(microsecond, TIMESTAMP '1970-01-01', {{ moment }}) AS DOUBLE PRECISION)
{% endmacro %}
{% set names_windows = false %}

{# "Amazon Redshift SQL": a statement has at most 16 MB, and a table 1,600 columns. #}
{% set most_columns = 1600 %}
{% set longest_statement = 16000000 %}
