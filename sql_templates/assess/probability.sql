{# The probability of the class whose code is in the column `code`; 0 if it has none. #}
{% macro probability_of(code, n_classes) %}
CASE {{ code }}{% for k in range(n_classes) %} WHEN {{ k }} THEN p{{ k }}{% endfor %} ELSE 0 END
{% endmacro %}
