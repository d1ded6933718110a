{# The `rough` candidates of one `feature` at the nodes of `keys`, with the true number of C4.5's cuts.
   Running sums are most of a sort's cost, so only the outermost bins get them: a cut anywhere else
   leaves enough weight on both sides. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/c45.sql" as c45 %}
{% import "macros/candidates.sql" as candidates %}
WITH
nodes AS ({{ nodes }}),
known AS (
    SELECT node, x{{ feature }} AS x, b{{ feature }} AS bin, {{ d.double(sums.row_measure(table, "w")) }} AS w
    FROM {{ table.rows }} AS work
    JOIN ({{ keys.query }}) AS node_keys ON node_keys.k = work.k
    WHERE work.k BETWEEN {{ keys.first }} AND {{ keys.last }} AND x{{ feature }} IS NOT NULL
),
bins AS (
    SELECT
        node, bin, w, sum(w) OVER (PARTITION BY node) AS whole,
        sum(w) OVER (PARTITION BY node ORDER BY bin ROWS UNBOUNDED PRECEDING) - w AS earlier
    FROM (SELECT node, bin, sum(w) AS w FROM known GROUP BY node, bin) AS counted
),
outermost AS (
    SELECT bins.node, bin, whole, earlier, {{ c45.min_side("whole") }} AS min_side
    FROM bins
    JOIN nodes ON nodes.node = bins.node
    WHERE least(earlier, whole - earlier - w) < {{ c45.min_side("whole") }}
),
outer_cuts AS (
    SELECT
        node, whole, min_side, x AS above, lag(x) OVER (PARTITION BY node ORDER BY x) AS below,
        earlier + sum(w) OVER (PARTITION BY node, bin ORDER BY x ROWS UNBOUNDED PRECEDING) - w AS left_weight
    FROM (
        SELECT known.node, known.bin, x, whole, earlier, min_side, sum(w) AS w
        FROM known
        JOIN outermost ON outermost.node = known.node AND outermost.bin = known.bin
        GROUP BY known.node, known.bin, x, whole, earlier, min_side
    ) AS outer_values
),
tally AS (
    SELECT node, 1 AS n
    FROM (SELECT node, x AS above, lag(x) OVER (PARTITION BY node ORDER BY x) AS below FROM known) AS cuts
    WHERE {{ c45.are_apart(d.double("below"), "above") }}
    UNION ALL
    SELECT node, -1
    FROM outer_cuts
    WHERE {{ c45.are_apart(d.double("below"), "above") }} AND least(left_weight, whole - left_weight) < min_side
)
SELECT
    rough.node, feature, {{ candidates.gain_columns(p) }}, split_info, totals.n_cuts, place, variant, lean,
    missing_weight, below, above, left_codes, right_codes
FROM {{ rough }} AS rough
JOIN (SELECT node, CAST(sum(n) AS BIGINT) AS n_cuts FROM tally GROUP BY node) AS totals ON totals.node = rough.node
WHERE feature = {{ feature }}
