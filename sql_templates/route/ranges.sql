{# One row per node between `first` and `last` that has rows: their weight and their targets' range. #}
SELECT k AS node, min(y) AS lowest, max(y) AS highest, {{ d.double("sum(w)" if table.weighted else "count(*)") }} AS weight
FROM {{ rows }} AS work
WHERE k BETWEEN {{ first }} AND {{ last }}
GROUP BY k
