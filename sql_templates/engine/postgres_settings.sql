{# PostgreSQL. Applies `settings` until the transaction ends. One row, which starts with the values
   that they had before. #}
SELECT
{% for name in settings %}
    current_setting({{ name | literal }}),
{% endfor %}
{% for name, value in settings.items() %}
    set_config({{ name | literal }}, {{ value | literal }}, TRUE){{ "" if loop.last else "," }}
{% endfor %}
