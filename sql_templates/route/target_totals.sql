{# One row per node in `scales` (see scale.sql): its weight, the sums of the first four powers of its
   standardised target, and its impurity in those units. `kept_s1` is the first sum in the
   scale that the node will be searched in. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/criteria.sql" as criteria %}
{% import "macros/work.sql" as work %}
{% macro total(value) %}sum({{ sums.fixed(weighted(value), "quantum") }}){% endmacro %}
{% macro weighted(value) %}{{ value }}{{ " * w" if table.weighted else "" }}{% endmacro %}
WITH
standard AS (
    SELECT
        node, quantum, {{ work.standard_target() }} AS z,
{% if has_kept %}
        (work.y - kept_centre) / kept_span AS kept_z, kept_quantum,
{% endif %}
        {{ d.double(sums.row_measure(table, "w")) }} AS w, {{ d.double(sums.row_measure(table, "n")) }} AS n
    FROM {{ rows }} AS work
    JOIN ({{ scales }}) AS scales ON scales.node = work.k
),
by_node AS (
    SELECT
        node, count(*) AS n_stored, sum(n) AS n, sum(w) AS s0, {{ total("z") }} AS s1, {{ total("z * z") }} AS s2,
{% if has_kept %}
        sum({{ sums.fixed(weighted("kept_z"), "kept_quantum") }}) AS kept_s1,
{% endif %}
        {{ total("z * z * z") if higher_powers else d.double(0) }} AS cubes,
        {{ total("z * z * z * z") if higher_powers else d.double(0) }} AS fourth_powers,
        {{ total(criteria.x_ln_x("z") if p.criteria[0] == "poisson" else "z * z") }} AS own_purity
    FROM standard
    GROUP BY node
)
SELECT by_node.*, {{ "" if has_kept else "s1 AS kept_s1, " }}(own_purity - {{ criteria.purity(p, p.criteria[0], "") }}) / s0 AS impurity
FROM by_node
