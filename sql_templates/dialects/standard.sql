{# Exported SQL for SQLGlot to translate: default.sql, with nothing but what every dialect has. #}

{% set needs_translating = true %}
{% set keeps_local_time = true %}
{% set names_windows = false %}

{% macro exported_boolean(column) %}{{ column }}{% endmacro %}

{# The limit is not known. This is the commonest, and SQLGlot is slow beyond it. #}
{% set longest_statement = 1000000 %}
{% set primary_key = "" %}
