{# Every criterion's formula. Adding 1e-300 keeps ln(0) and 0/0 away without a CASE. #}
{% import "macros/sums.sql" as sums %}

{% macro x_ln_x(x) %}{{ x }} * ln({{ x }} + 1e-300){% endmacro %}

{% macro each_class(p) %}
{% for label in range(p.n_classes) %}{{ caller(label) }}{{ ", " if not loop.last else "" }}{% endfor %}
{% endmacro %}

{# Minus weight times impurity, up to a term that every split of the same rows shares. So the gain
   of a split is the purity of its branches, less that of their union, per unit of weight. #}
{% macro purity(p, criterion, side) %}
{% set weight = sums.weight(p, side) %}
{% if criterion == "gini" %}
(({% call(k) sums.over_classes(p) %}{{ sums.class_weight(p, side, k) }} * {{ sums.class_weight(p, side, k) }}{% endcall %}) / ({{ weight }} + 1e-300))
{% elif criterion == "entropy" %}
(({% call(k) sums.over_classes(p) %}{{ x_ln_x(sums.class_weight(p, side, k)) }}{% endcall %} - {{ x_ln_x(weight) }}) / {{ ln_2() }})
{% elif criterion == "misclassification" %}
greatest(0, {% call(k) each_class(p) %}{{ sums.class_weight(p, side, k) }}{% endcall %})
{% elif criterion == "squared_error" %}
({{ side }}s1 * {{ side }}s1 / ({{ weight }} + 1e-300))
{% elif criterion == "poisson" %}
({{ side }}s1 * ln({{ side }}s1 / ({{ weight }} + 1e-300) + 1e-300))
{% endif %}
{% endmacro %}

{% macro ln_2() %}{{ 0.6931471805599453 | literal }}{% endmacro %}

{% macro class_impurity(p, criterion, side) %}
{{ "0" if criterion == "entropy" else "1" }} - {{ purity(p, criterion, side) }} / {{ sums.weight(p, side) }}
{% endmacro %}

{# Surrogates are scored by "agreement": the two classes are the sides of the split to mimic. #}
{% macro purity_of_two(p, criterion, left, right) %}
{% if criterion == "agreement" %}
{{ d.larger(agreeing(left, right), agreeing(right, left)) }}
{% else %}
{{ purity(p, criterion, left) }} + {{ purity(p, criterion, right) }}
{% endif %}
{% endmacro %}

{% macro agreeing(first, second) %}{{ first }}s0 + {{ second }}s1{% endmacro %}
