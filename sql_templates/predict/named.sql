{# The rows of `rows`, with the columns renamed by `pairs` of an old and a new name. #}
SELECT
{% for old, new in pairs %}
    {{ old | name }} AS {{ new | name }},
{% endfor %}
    1 AS present
FROM ({{ rows }}) AS source
