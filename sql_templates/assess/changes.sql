{# Compares the weighted `rows` as two trees predict them: `earlier` and `predicted`. With classes,
   one row per pair of class codes. Otherwise one row, with the rows whose value `changed` by more
   than `rounding`, and the sum of the changes. #}
{% from "assess/totals.sql" import totals %}
SELECT
{% if regression %}
    sum(CASE WHEN abs(predicted - earlier) > {{ rounding | literal }} THEN n ELSE 0 END) AS changed,
    sum(n * abs(predicted - earlier)) AS total_change,
{% else %}
    earlier,
    predicted,
{% endif %}
    {{ totals() }}
FROM ({{ rows }}) AS weighted
{% if regression %}
HAVING count(*) > 0
{% else %}
GROUP BY earlier, predicted
{% endif %}
