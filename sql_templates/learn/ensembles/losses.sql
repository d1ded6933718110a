{# One row per model, and its training or `held_out` rows: their weight and the sum of their losses,
   given the `predicted` rows. #}
{% import "learn/macros/sums.sql" as sums %}
{% import "learn/ensembles/objectives.sql" as objectives %}
{% macro weighted() %}w * {{ objectives.loss(objective) }}{% endmacro %}
SELECT model, held_out, sum(w) AS weight, sum({{ sums.fixed(weighted(), quantum | literal) }}) AS loss
FROM ({{ predicted }}) AS predicted
GROUP BY model, held_out
