{# One row per node that has rows with keys from `first` to `last`: its sums and its impurity. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/criteria.sql" as criteria %}
WITH
by_key AS (
    SELECT
        {{ d.quotient("k", p.n_classes) }} AS node, k % {{ p.n_classes }} AS label,
        count(*) AS n_stored, {{ sums.group_measures(p, table) }}
    FROM {{ rows }} AS work
    WHERE k BETWEEN {{ first }} AND {{ last }}
    GROUP BY k
),
by_node AS (
    SELECT node, CAST(sum(n_stored) AS BIGINT) AS n_stored, {{ sums.gathered(p) }}
    FROM by_key
    GROUP BY node
)
SELECT by_node.*, {{ criteria.class_impurity(p, p.criteria[0], "") }} AS impurity
FROM by_node
