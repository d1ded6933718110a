{# For each categorical feature in `cells`, sends every level the way that most of its weight goes
   under the split to mimic (s0: left, s1: right). One row per node and feature, as in thresholds.sql. #}
{% import "macros/sums.sql" as sums %}
WITH
nodes AS ({{ nodes }}),
cells AS ({{ cells }}),
levels AS (
    SELECT
        cells.*, CAST(x AS INTEGER) AS code,
        s0 > s1 OR (s0 = s1 AND sum(s0 - s1) OVER (PARTITION BY node, feature) >= 0) AS goes_left
    FROM cells
    WHERE pos IS NOT NULL AND s0 + s1 > 0
)
SELECT
    levels.node, feature,
    (sum({{ d.larger("s0", "s1") }}) - {{ d.larger("all_s0", "all_s1") }}) / (all_s0 + all_s1) AS gain0,
    {{ d.double(1) }} AS split_info, 1 AS n_cuts, 1 AS place, 0 AS variant, {{ d.double(0) }} AS lean,
    {{ d.double(0) }} AS missing_weight, {{ d.double("NULL") }} AS below, {{ d.double("NULL") }} AS above,
    {{ d.listed("CASE WHEN goes_left THEN code END") }} AS left_codes,
    {{ d.listed("CASE WHEN NOT goes_left THEN code END") }} AS right_codes
FROM levels
JOIN nodes ON nodes.node = levels.node AND feature <> mimicked
GROUP BY levels.node, feature, all_s0, all_s1, min_size
HAVING sum(CASE WHEN goes_left THEN {{ sums.size(p, "") }} ELSE 0 END) >= min_size
    AND sum(CASE WHEN goes_left THEN 0 ELSE {{ sums.size(p, "") }} END) >= min_size
