{# C4.5's rules for comparing features, on rows joined to `nodes` and `levels`. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/criteria.sql" as criteria %}

{# A threshold pays for having been the best of many. #}
{% macro correction(p, n_cuts) %}
ln({{ d.double(n_cuts) }}) / {{ criteria.ln_2() }} * row_weight / {{ sums.plain_weight(p, "all_") }}
{% endmacro %}

{# It does not cut between values that are within 1e-5 of each other. #}
{% macro are_apart(below, above) %}{{ below }} + {{ 1e-5 | literal }} < {{ above }}{% endmacro %}

{# The least weight on a side of a cut: a tenth of the `known` weight per class, up to 25 rows. #}
{% macro min_side(known) %}
greatest(min_size, least(0.1 * {{ known }} / n_classes, 25 * row_weight) - 1e-6 * row_weight)
{% endmacro %}

{# Features with very many levels stay out of the average gain, unless all are such. #}
{% macro is_averaged(p) %}(n_levels < many_levels OR {{ p.fewest_levels }} >= many_levels){% endmacro %}

{% macro is_candidate(gain) %}(n_levels > 0 OR {{ gain }} > tolerance){% endmacro %}

{% macro reaches(gain, average) %}coalesce({{ gain }} >= {{ average }} - 0.001, FALSE){% endmacro %}
