{# As nested.sql, for a tree of any size. Rows walk through `steps`, each of which turns a value
   into a slot: a category's code, or the side of a threshold. `moves` give the next step for a slot,
   and `fallbacks` the next steps of a row that has no move. The three come as lists of columns. #}
{% macro table(names, types, columns) %}
SELECT i
{% for name in names %}
    , {{ d.element(columns[loop.index0], types[loop.index0], "i") }} AS {{ name }}
{% endfor %}
FROM {{ d.positions(columns[0] | length) }}
{% endmacro %}
{% set double = d.double_type() %}
WITH RECURSIVE sqltree_numbered AS (
    SELECT *, {{ d.row_id() }} AS row_id
    FROM ({{ rows }}) AS source
),
sqltree_steps AS (
    {{ table(["node_id", "feature", "threshold"], ["INTEGER", "INTEGER", double], steps) }}
),
sqltree_moves AS (
    {{ table(["step", "slot", "next_step"], ["INTEGER", "INTEGER", "INTEGER"], moves) }}
),
sqltree_fallbacks AS (
    {{ table(["step", "next_step", "part"], ["INTEGER", "INTEGER", double], fallbacks) }}
),
sqltree_walk (row_id, step, part, spread_at{% for feature, _ in features %}, x{{ feature }}{% endfor %})
{{ d.recursion_limit(longest + 2) }} AS (
    SELECT row_id, 0, {{ d.double(1) }}, CAST(NULL AS INTEGER)
    {% for feature, levels in features %}
        , {% if levels %}levels{{ feature }}.code{% else %}v{{ feature }}{% endif %}

    {% endfor %}
    FROM sqltree_numbered
    {% for feature, levels in features if levels %}
    LEFT JOIN (
        VALUES {% for level in levels %}({{ level | literal }}, {{ loop.index0 }}){{ "" if loop.last else ", " }}{% endfor %}

    ) AS levels{{ feature }} (category, code) ON levels{{ feature }}.category = v{{ feature }}
    {% endfor %}
    UNION ALL
    SELECT
        here.row_id,
        coalesce(moves.next_step, fallbacks.next_step),
    {% if spread %}
        here.part * coalesce(fallbacks.part, 1),
        coalesce(
            here.spread_at,
            CASE WHEN fallbacks.next_step < {{ spreading | length }}
                AND {{ d.element(spreading, "INTEGER", "here.node_id") }} = 1 THEN here.node_id END
        )
    {% else %}
        here.part,
        here.spread_at
    {% endif %}
    {% for feature, _ in features %}
        , here.x{{ feature }}
    {% endfor %}
    FROM (
        SELECT
            walk.*,
            steps.node_id,
            CASE
            {% for feature, levels in features %}
                WHEN steps.feature = {{ feature }} THEN
                {% if levels %}
                    x{{ feature }}
                {% else %}
                    CAST(x{{ feature }} > steps.threshold AS INTEGER)
                {% endif %}
            {% endfor %}
            END AS slot
        FROM sqltree_walk AS walk
        JOIN sqltree_steps AS steps ON steps.i = walk.step AND steps.feature >= 0
    ) AS here
    LEFT JOIN sqltree_moves AS moves ON moves.step = here.step AND moves.slot = here.slot
    LEFT JOIN sqltree_fallbacks AS fallbacks
        ON fallbacks.step = CASE WHEN moves.step IS NULL THEN here.step END
),
sqltree_ends AS (
    SELECT
        walk.row_id,
    {% if spread %}
        min(coalesce(walk.spread_at, steps.node_id)) AS node_id
        {% for by_node in amounts %}
        , sum(walk.part * {{ d.element(by_node, double, "steps.node_id") }}) AS p{{ loop.index0 }}
        {% endfor %}
    {% else %}
        steps.node_id
    {% endif %}
    FROM (SELECT row_id, step, part, spread_at FROM sqltree_walk {{ d.all_recursive_rows() }}) AS walk
    JOIN sqltree_steps AS steps ON steps.i = walk.step AND steps.feature < 0
    {% if spread %}
    GROUP BY walk.row_id
    {% endif %}
)
SELECT
{% for column in carried %}
    {{ column }},
{% endfor %}
    node_id
{% for by_node in amounts %}
    {% if spread %}
    , p{{ loop.index0 }}
    {% else %}
    , {{ d.element(by_node, double, "node_id") }} AS p{{ loop.index0 }}
    {% endif %}
{% endfor %}
FROM sqltree_numbered AS numbered
JOIN sqltree_ends AS ends ON ends.row_id = numbered.row_id
ORDER BY numbered.row_id
