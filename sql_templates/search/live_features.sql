{# One row per feature that has live bins in `marked`, with their number and the weight in them. #}
{% import "macros/sums.sql" as sums %}
SELECT feature, count(*) AS n_bins, sum({{ sums.size(p, "") }}) AS size
FROM {{ d.few_rows(marked) }} AS marked
WHERE alive
GROUP BY feature
ORDER BY feature
