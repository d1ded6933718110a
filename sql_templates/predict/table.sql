{# Statements on a table or `view` of predictions, for tables.py. A `name` is the list of its parts. #}
{% macro kind(view) %}{{ "VIEW" if view else "TABLE" }}{% endmacro %}

{% macro create(name, view, query, replaces=false) %}
CREATE {{ "OR REPLACE " if replaces else "" }}{{ kind(view) }} {{ name | join(".") }} AS
{{ query }}
{% endmacro %}

{% macro append(name, columns, query) %}
INSERT INTO {{ name | join(".") }} ({{ columns | map("name") | join }})
SELECT * FROM ({{ query }}) AS scored
{% endmacro %}

{% macro fail() %}SELECT CAST('unfinished' AS INTEGER){% endmacro %}
{% macro empty(name) %}DELETE FROM {{ name | join(".") }}{% endmacro %}
{% macro drop(name, view) %}DROP {{ kind(view) }} IF EXISTS {{ name | join(".") }}{% endmacro %}
{% macro rename(name, new, view) %}
ALTER {{ kind(view) }} {{ name | join(".") }} RENAME TO {{ d.new_name(new) }}
{% endmacro %}
