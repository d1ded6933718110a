{# One row per row of `rows`: the `carried` columns, `node_id`, and p0, p1, ... These are the
   `mixtures` where rows can spread, and otherwise the `amounts` listed for the node. #}
SELECT
{% for column in carried %}
    {{ column }},
{% endfor %}
    node_id
{% for by_node in amounts %}
    , {{ mixtures[loop.index0] if mixtures else d.element(by_node, d.double_type(), "node_id") }} AS p{{ loop.index0 }}
{% endfor %}
FROM (
    SELECT *, {{ node_id }} AS node_id
    FROM ({{ rows }}) AS source
    {{ d.computed_once() }}
) AS routed
