{# The rows of `rows` after one step down the tree. `cuts` moves rows by a threshold. `tests` names
   the categorical feature of a node and `levels` the child at each origin + code; other rows stay. #}
{% import "macros/work.sql" as work %}
SELECT
    {{ work.carried(layout) }}
{% macro child() %}
coalesce(
    {% if cuts %}{{ work.child_by_threshold(cuts.features) }}, {% endif +%}
    {{ "levels.child, " if levels else "" }}{{ work.node(layout) }}
)
{% endmacro %}
    {{ work.key(layout, child()) }} AS k
FROM {{ rows }} AS work
{% if cuts %}
LEFT JOIN ({{ cuts.query }}) AS cuts ON cuts.node = {{ work.node(layout) }}
{% endif %}
{% if levels %}
LEFT JOIN ({{ tests.query }}) AS tests ON tests.node = {{ work.node(layout) }}
LEFT JOIN ({{ levels }}) AS levels ON levels.address = tests.origin + {{ work.tested("tests", tests.features) }}
{% endif %}
