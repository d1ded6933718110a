{# Adds `rows`, a JSON array of objects with the `fields` as keys, to `table` under `model`.
   One text is parsed some fifty times as fast as the same rows in VALUES. #}
INSERT INTO {{ table | name }} (model{% for field in fields %}, {{ field.name | name }}{% endfor %})
SELECT {{ model | literal }}{% for field in fields %}, given.{{ field.name | name }}{% endfor %}

FROM ({{ d.json_rows(rows | literal, fields) }}) AS given
