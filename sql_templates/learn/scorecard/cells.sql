{# One row per cell that the sample's `rows` are in: their number `n`, their weight `w`, and the weighted `total`
   of the target. Cell -1 has all rows. #}
{% import layout.template ~ ".sql" as stored %}
{% import "learn/macros/sums.sql" as sums %}
{% macro cells() %}
{% call d.array_of() %}-1
{%- for feature in range(layout.n_bins | length) %}
, CAST({{ stored.held(feature) }} AS INTEGER) + {{ layout.origins[feature] - layout.first_code(feature) }}
{% endfor %}
{% endcall %}
{% endmacro %}
SELECT cell, sum(n) AS n, sum(w) AS w, sum(total) AS total
FROM (
    SELECT n, w, {{ sums.fixed("w * y", quantum | literal) }} AS total, {{ d.each_of(cells()) }} AS cell
    FROM {{ rows }} AS sample
) AS stacked
GROUP BY cell
