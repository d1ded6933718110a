{# The place of the label `subject` among the `classes`, or -1. #}
{% macro code_of(classes) %}
CASE subject{% for label in classes %} WHEN {{ label | literal }} THEN {{ loop.index0 }}{% endfor %} ELSE -1 END
{% endmacro %}

{# The probability of the class whose code is in the column `code`; 0 if it has none. #}
{% macro probability_of(code, n_classes) %}
CASE {{ code }}{% for k in range(n_classes) %} WHEN {{ k }} THEN p{{ k }}{% endfor %} ELSE 0 END
{% endmacro %}

{# A row's losses, where `actual` is its class. A probability under `least` counts as `least`. #}
{% macro log_loss(actual, n_classes, least) %}
-ln(greatest({{ probability_of(actual, n_classes) }}, {{ least | literal }}))
{% endmacro %}
{# In brackets by the dozen, as engines limit how deeply sums nest. #}
{% macro brier(actual, n_classes) %}
1 - 2 * {{ probability_of(actual, n_classes) }}
{% for dozen in range(n_classes) | batch(12) %}
+ ({% for k in dozen %}{{ "" if loop.first else " + " }}p{{ k }} * p{{ k }}{% endfor %})
{% endfor %}
{% endmacro %}
