{# One row per node between `first` and `last` that has rows: their targets' range, weight and count. #}
SELECT k AS node, min(y) AS lowest, max(y) AS highest, {{ d.double("sum(w)" if table.weighted else "count(*)") }} AS weight,
    {{ d.double("sum(n)" if table.counted else "count(*)") }} AS n
FROM {{ rows }} AS work
WHERE k BETWEEN {{ first }} AND {{ last }}
GROUP BY k
