{# Shares out the scored `rows` that stopped at a split that spreads them: one row per input row
   and node where a `share` of it ends, with the first `n_carried` of e0, e1, ... The later ones are
   the `features`. `steps`, `moves` and `fallbacks` are as in predict/joined.sql. #}
{% macro listed(name, columns, rows) %}
(VALUES {% for row in rows %}({{ row | map("literal") | join }}){{ "" if loop.last else ", " }}{% endfor %}) AS {{ name }} ({{ columns }})
{% endmacro %}
{% macro carried() %}{% for place in range(n_carried + features | length) %}, e{{ place }}{% endfor %}{% endmacro %}
WITH RECURSIVE sqltree_tests AS (
    SELECT * FROM {{ listed("steps", "step, node_id, feature, threshold", steps) }}
),
sqltree_parts (step, share{{ carried() }}) {{ d.recursion_limit(steps | length + 1) }} AS (
    SELECT CAST(node_id AS INTEGER), {{ d.double(1) }}{{ carried() }}
    FROM ({{ rows }}) AS scored
    UNION ALL
    SELECT coalesce(moves.next_step, fallbacks.next_step), share * coalesce(fallbacks.part, 1){{ carried() }}
    FROM (
        SELECT
            parts.*,
            CASE tests.feature
            {% for feature, levels in features %}
                {% set place = n_carried + loop.index0 %}
                WHEN {{ feature }} THEN
                {% if levels %}
                    CASE e{{ place }}{% for level in levels %} WHEN {{ level | literal }} THEN {{ loop.index0 }}{% endfor %} END
                {% else %}
                    CAST(e{{ place }} > tests.threshold AS INTEGER)
                {% endif %}
            {% endfor %}
            END AS slot
        FROM sqltree_parts AS parts
        JOIN sqltree_tests AS tests ON tests.step = parts.step AND tests.feature >= 0
    ) AS here
    LEFT JOIN {{ listed("moves", "step, slot, next_step", moves) }}
        ON moves.step = here.step AND moves.slot = here.slot
    LEFT JOIN {{ listed("fallbacks", "step, next_step, part", fallbacks) }}
        ON fallbacks.step = CASE WHEN moves.step IS NULL THEN here.step END
)
SELECT node_id, share{{ carried() }}
FROM (SELECT * FROM sqltree_parts {{ d.all_recursive_rows() }}) AS parts
JOIN sqltree_tests AS tests ON tests.step = parts.step AND tests.feature < 0
