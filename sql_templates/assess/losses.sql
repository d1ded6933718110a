{# One row per `feature` and `turn` of the scored `rows`: their mean loss by `metric`, as
   `evaluate` measures it. A probability under `least` counts as `least` in the log loss. #}
{% from "assess/probability.sql" import brier, code_of, log_loss %}
{% macro loss() %}
{% if metric == "squared_error" %}
(subject - predicted) * (subject - predicted)
{% elif metric == "absolute_error" %}
abs(subject - predicted)
{% elif metric == "error" %}
CASE WHEN predicted = actual THEN 0 ELSE 1 END
{% elif metric == "log_loss" %}
{{ log_loss("actual", classes | length, least) }}
{% else %}
({{ brier("actual", classes | length) }}) / {{ 2 if classes | length == 2 else 1 }}
{% endif %}
{% endmacro %}
SELECT feature, turn, sum(weight * ({{ loss() }})) / sum(weight) AS loss
FROM (
    SELECT *{% if classes %}, {{ code_of(classes) }} AS actual{% endif +%}
    FROM ({{ rows }}) AS scored
    {{ d.computed_once() }}
) AS scored
GROUP BY feature, turn
