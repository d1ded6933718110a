{# DuckDB. Gives the setting `name` a `value`, or its default for none. #}
{% if value is none %}RESET {{ name }}{% else %}SET {{ name }} = {{ value | literal }}{% endif %}
