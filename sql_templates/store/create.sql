{# Creates the stored `table` with `model` and its `fields`. #}
CREATE TABLE IF NOT EXISTS {{ table | name }} (
    model {{ d.text_type() }}
{% for field in fields %}
    , {{ field.name | name }} {{ d.stored_type(field) }}
{% endfor %}
) {{ d.stored_layout() }}
