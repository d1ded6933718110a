{# DuckDB only. Creates the table `macro`: a table's columns, then node_id, prediction and its
   probability. It holds its own copy of the tree, so it works under any name for the database. #}
CREATE OR REPLACE MACRO {{ macro | name }}(sqltree_source) AS TABLE
SELECT
    unnest(sqltree_inputs),
    node_id,
{% if labels %}
    [{{ labels | join }}][predicted + 1] AS prediction,
    CASE predicted {% for _ in labels %}WHEN {{ loop.index0 }} THEN p{{ loop.index0 }} {% endfor %}END AS probability
{% else %}
    predicted AS prediction,
    CAST(NULL AS DOUBLE) AS probability
{% endif %}
FROM ({{ scored }}) AS scored
