{# C4.5's rules for comparing features, on rows joined to `nodes` and `levels`. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/criteria.sql" as criteria %}

{# A threshold pays for having been the best of many. #}
{% macro correction(p, n_cuts) %}
ln({{ d.double(n_cuts) }}) / {{ criteria.ln_2() }} * row_weight / {{ sums.plain_weight(p, "all_") }}
{% endmacro %}

{# Features with very many levels stay out of the average gain, unless all are such. #}
{% macro is_averaged(p) %}(n_levels < many_levels OR {{ p.fewest_levels }} >= many_levels){% endmacro %}

{% macro is_candidate(gain) %}(n_levels > 0 OR {{ gain }} > tolerance){% endmacro %}

{% macro reaches(gain, average) %}coalesce({{ gain }} >= {{ average }} - 0.001, FALSE){% endmacro %}
