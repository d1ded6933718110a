{# DuckDB only. Creates the table `macro` of a `select`, with a parameter for each of the related `tables`.
   It holds its own copy of the model, so it works under any name for the database. #}
CREATE OR REPLACE MACRO {{ macro | name }}(
    sqltree_source{% for name in tables %}, {{ name | name }} := {{ name | literal }}{% endfor +%}
) AS TABLE
{% if tables %}
{# A parameter would replace every column of its name, but not inside a text. #}
WITH sqltree__rows AS (FROM query_table(sqltree_source))
    {% for name, inner in tables.items() %}
    , {{ inner }} AS (FROM query_table({{ name | name }}))
    {% endfor %}
FROM query({{ select | literal }})
{% else %}
{{ select }}
{% endif %}
