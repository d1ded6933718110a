{# Adds `predicted` to the rows of `routed`: the value where there are no classes, else the class
   listed `by_node`, else the first class of least expected cost, as in tree.best_class. #}
{% macro score(predicted) %}
{% if costs %}
-({% for row in costs %}{{ "" if loop.first else " + " }}p{{ loop.index0 }} * {{ row[predicted] | literal }}{% endfor %})
{% else %}
p{{ predicted }}
{% endif %}
{% endmacro %}
SELECT
{% for column in carried %}
    {{ column }},
{% endfor %}
    node_id,
{% if not n_classes %}
    p0 AS predicted
FROM ({{ routed }}) AS routed
{% else %}
    {% for class in range(n_classes) %}
    p{{ class }},
    {% endfor %}
    {% if by_node %}
    {{ d.element(by_node, "INTEGER", "node_id") }} AS predicted
FROM ({{ routed }}) AS routed
    {% else %}
    CASE
        {% for class in range(n_classes) %}
        WHEN {{ score(class) }} >= best - {{ tie | literal }} * abs(best) THEN {{ class }}
        {% endfor %}
    END AS predicted
FROM (
    SELECT *, greatest({% for class in range(n_classes) %}{{ score(class) }}, {% endfor %}{{ score(0) }}) AS best
    FROM ({{ routed }} {{ d.computed_once() }}) AS routed
    {{ d.computed_once() }}
) AS ranked
    {% endif %}
{% endif %}
