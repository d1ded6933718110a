{# Every criterion's formula, and its bound. Adding 1e-300 keeps ln(0) and 0/0 away without a CASE. #}
{% import "macros/sums.sql" as sums %}

{% macro x_ln_x(x) %}{{ x }} * ln({{ x }} + 1e-300){% endmacro %}

{% macro over_classes(p, operator=" + ") %}
{% for label in range(p.n_classes) %}{{ caller(label) }}{{ operator if not loop.last else "" }}{% endfor %}
{% endmacro %}

{# Minus weight times impurity, up to a term that every split of the same rows shares. So the gain
   of a split is the purity of its branches, less that of their union, per unit of weight. #}
{% macro purity(p, criterion, side) %}
{% set weight = sums.weight(p, side) %}
{% if criterion == "gini" %}
(({% call(k) over_classes(p) %}{{ sums.class_weight(p, side, k) }} * {{ sums.class_weight(p, side, k) }}{% endcall %}) / ({{ weight }} + 1e-300))
{% elif criterion == "entropy" %}
(({% call(k) over_classes(p) %}{{ x_ln_x(sums.class_weight(p, side, k)) }}{% endcall %} - {{ x_ln_x(weight) }}) / {{ ln_2() }})
{% elif criterion == "misclassification" %}
greatest(0, {% call(k) over_classes(p, ", ") %}{{ sums.class_weight(p, side, k) }}{% endcall %})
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

{# No division of a bin's rows (`inside`) between the rows `before` and `after` it has a purity above
   this. Each row must join one side, and is charged the least that it could cost there. #}
{% macro purity_bound(p, before, inside, after) %}
{% set criterion = p.criteria[0] %}
{% set a, b, z = sums.weight(p, before), sums.weight(p, inside), sums.weight(p, after) %}
{% if criterion == "agreement" %}
{{ purity_of_two(p, criterion, before, after) }} + {{ b }}
{% elif criterion == "misclassification" %}
{% for side in (before, after) %}
greatest(0, {% call(k) over_classes(p, ", ") %}{{ sums.class_weight(p, side, k) }} + {{ sums.class_weight(p, inside, k) }}{% endcall %}){{ " +" if loop.first else "" }}
{% endfor %}
{% else %}
before_purity + after_purity +
{% if criterion == "gini" %}
{% call(k) over_classes(p) %}
{{ sums.class_weight(p, inside, k) }} * (1 - {{ d.smaller(gini_charge(p, before, "before", k), gini_charge(p, after, "after", k)) }})
{% endcall %}
{% elif criterion == "entropy" %}
({% call(k) over_classes(p) %}
{{ sums.class_weight(p, inside, k) }} * ln(1e-300 + {{ d.larger(top_share(p, before, "before", inside, k), top_share(p, after, "after", inside, k)) }})
{% endcall %}) / {{ ln_2() }}
{% elif criterion == "squared_error" %}
{{ inside }}s2 - 0.9999 * {{ squared_charge(before, inside, after) }}
{% elif criterion == "poisson" %}
{# Each row as a leaf of its own; chi-square bounds the deviance within the bin. #}
{{ purity(p, criterion, inside) }} + {{ inside }}s2 * {{ b }} / ({{ inside }}s1 + 1e-300) - {{ inside }}s1
{% endif %}
{% endif %}
{% endmacro %}

{# The columns that `purity_bound` reads besides the sums. #}
{% macro bound_terms(p, before, inside, after) %}
{% if p.criteria[0] != "agreement" %}
{{ purity(p, p.criteria[0], before) }} AS before_purity,
{{ purity(p, p.criteria[0], after) }} AS after_purity,
{% endif %}
{{ sums.weight(p, before) }} AS before_weight,
{{ sums.weight(p, inside) }} AS inside_weight,
{{ sums.weight(p, after) }} AS after_weight
{% endmacro %}

{# A row's squared distance from the side's class shares, less the most that the bin can pull them. #}
{% macro gini_charge(p, side, name, k) %}
({{ name }}_weight - 2 * {{ sums.class_weight(p, side, k) }} + {{ name }}_purity) / ({{ name }}_weight + inside_weight + 1e-300)
{% endmacro %}

{# The class's share of the side if all of the bin's rows of that class, and no others, joined it. #}
{% macro top_share(p, side, name, inside, k) %}
({{ sums.class_weight(p, side, k) }} + {{ sums.class_weight(p, inside, k) }}) / ({{ name }}_weight + {{ sums.class_weight(p, inside, k) }} + 1e-300)
{% endmacro %}

{# The rows' squared distances from the nearer of the two means, bounded by Cauchy-Schwarz. #}
{% macro squared_charge(before, inside, after) %}
{% set lighter = d.smaller("before_weight", "after_weight") %}
{% set first, second = mean_of(before), mean_of(after) %}
{{ lighter }} / ({{ lighter }} + inside_weight) * power(
    sqrt(abs({{ inside }}s2 - ({{ first }} + {{ second }}) * ({{ inside }}s1 - ({{ first }} + {{ second }}) * inside_weight / 4)))
    - abs({{ first }} - {{ second }}) * sqrt(inside_weight) / 2,
    2
)
{% endmacro %}

{% macro mean_of(side) %}{{ side }}s1 / ({{ side }}s0 + 1e-300){% endmacro %}
