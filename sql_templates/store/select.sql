{# The `fields` of one `model`'s rows in `table`, in their proper types. #}
SELECT
{% for field in fields %}
    CAST({{ field.name | name }} AS {{ d.stored_type(field) }}) AS {{ field.name | name }}{{ "," if not loop.last else "" }}
{% endfor %}
FROM {{ table | name }}
WHERE model = {{ model | literal }}
