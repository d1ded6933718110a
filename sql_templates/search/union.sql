{# The rows of all `queries` and `tables` together. #}
{% for query in queries %}
SELECT * FROM ({{ query }}) AS part{{ loop.index0 }}
{{ "UNION ALL" if tables or not loop.last else "" }}
{% endfor %}
{% for table in tables %}
SELECT * FROM {{ table }}
{{ "UNION ALL" if not loop.last else "" }}
{% endfor %}
