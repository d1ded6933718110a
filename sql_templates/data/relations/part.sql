{# The `rows` of the subjects or a table, numbered if they are to stay `in_order`, and with the input `cells`
   that a predicate names in their own types, as t0, t1, ... #}
{% from "data/parsing/typed.sql" import typed %}
(
    SELECT *{% if in_order %}, {{ d.row_id() }} AS sqltree_place{% endif %}
    {% for cell in cells %}, {{ typed(cell) }} AS t{{ loop.index0 }}{% endfor +%}
    FROM ({{ rows }}) AS source
)
