{# The macros of each objective, on a row's class `k` or target `y` and its predictions p0, p1, ...
   A numeric target is measured in `span`s. #}
{% macro residual(span) %}((y - p0) / {{ span | literal }}){% endmacro %}

{# Minus the first derivative of the loss by a score, and the second. `p` is that score's prediction,
   and `label` its class. #}
{% macro negative_gradient(objective) %}
{% if objective.name == "log_loss" %}(CASE WHEN k = label THEN 1 ELSE 0 END - p)
{% elif objective.name == "quantile" %}CASE WHEN y >= p THEN {{ objective.quantile | literal }} ELSE {{ (objective.quantile - 1) | literal }} END
{% else %}((y - p) / {{ objective.span | literal }})
{% endif %}
{% endmacro %}

{% macro hessian(objective) %}
{% if objective.name == "log_loss" %}p * (1 - p)
{% elif objective.name == "poisson" %}p / {{ objective.span | literal }}
{% else %}{{ d.double(1) }}
{% endif %}
{% endmacro %}

{% macro loss(objective) %}
{% set miss = residual(objective.span) %}
{% if objective.name == "log_loss" %}
-ln(1e-15 + CASE k{% for label in range(objective.n_classes) %} WHEN {{ label }} THEN p{{ label }}{% endfor %} END)
{% elif objective.name == "squared_error" %}{{ miss }} * {{ miss }}
{% elif objective.name == "poisson" %}2 * (y / {{ objective.span | literal }} * ln(y / p0 + 1e-300) - {{ miss }})
{% else %}{{ miss }} * CASE WHEN y >= p0 THEN {{ objective.quantile | literal }} ELSE {{ (objective.quantile - 1) | literal }} END
{% endif %}
{% endmacro %}
