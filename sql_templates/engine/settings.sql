{# DuckDB. One row with the value of each setting in `names`. #}
SELECT
{% for name in names %}
    current_setting({{ name | literal }}) AS {{ name | name }}{{ "" if loop.last else "," }}
{% endfor %}
