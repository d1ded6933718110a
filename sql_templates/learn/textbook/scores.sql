{# From the CTE `branches` (see branches.sql) to the table of splits. #}
{% import "learn/macros/criteria.sql" as criteria %}
{% import "learn/textbook/rows.sql" as rows with context %}
{% import "learn/textbook/branches.sql" as branches with context %}
{% set missing = branches.missing %}
{% set is_charged = rules.policy.charges_for_cuts %}
{% set tallies = "class_counts" if rules.n_classes else "branch_means" %}
{% set is_poisson = rules.criterion == "poisson" %}

{% macro group() %}{{ branches.keys | join }}, branch{{ ", known" if missing == "known" else "" }}{% endmacro %}
{% macro amount(n) %}{% if roles.weight %}format('{:.10g}', {{ n }}::DOUBLE){% else %}{{ n }}{% endif %}{% endmacro %}

{% macro impurities() %}
SELECT {{ group() }}, sum(n) AS size,
    -sum({{ criteria.class_term({"criterion": "entropy"}, "p", "") }}) / {{ criteria.ln_2() }} AS entropy, 1 - sum({{ criteria.class_term({"criterion": "gini"}, "p") }}) AS gini, 1 - max(p) AS error,
    string_agg(label || ': ' || {{ amount("n") }}, ', ' ORDER BY label) AS tally
{% if shape.groups_levels or missing in ("learned", "known") %}
  FROM (SELECT *, n / sum(n) OVER (PARTITION BY {{ group() }}) AS p
    FROM (SELECT * EXCLUDE (n), sum(n) AS n FROM branches WHERE n > 0 GROUP BY ALL)) GROUP BY ALL
{% else %}
  FROM (SELECT *, n / sum(n) OVER (PARTITION BY {{ group() }}) AS p FROM branches{{ " WHERE n > 0" if shape.ordered else "" }})
    GROUP BY ALL
{% endif %}
{% endmacro %}

{% macro means() %}
SELECT {{ group() }}, sum(n) AS size, sum(total) / sum(n) AS mean,
    format('n: {}, mean: {:.6g}', {{ amount("sum(n)") }}, sum(total) / sum(n)) AS tally
  FROM branches WHERE n > 0 GROUP BY ALL
{% endmacro %}

{# The impurity that is left after the split. #}
{% macro after(measure) %}
{% if missing == "known" %}sum(share * parent.{{ measure }} - w * (k.{{ measure }} - b.{{ measure }}))
{% else %}sum(share * b.{{ measure }})
{% endif %}
{% endmacro %}

{# Per unit of weight a branch's total is its mean, which is set against that of all that are split. #}
{% macro removed(criterion) %}
{% set mean = "k.mean" if missing == "known" else "parent.mean" %}
{% macro deviation() %}(b.mean - {{ mean }}){% endmacro %}
sum({{ "w" if missing == "known" else "share" }} * {{ criteria.target_purity(criterion, "b.mean", mean) if criterion == "poisson" else criteria.target_purity(criterion, deviation(), none) }})
{% endmacro %}

{# What is wanted of the branches that have a value. #}
{% macro of_sides(aggregate) %}{{ aggregate }}{{ " FILTER (b.branch IS NOT NULL)" if missing in ("known", "branch") else "" }}{% endmacro %}

{% macro admitted() %}
{% set least = rules.policy.least_side %}
{% macro cut() %}
min(b.gap) > {{ [rules.policy.least_gap] | numbers }} AND {{ of_sides("min(n_rows)") }} >=
    greatest({{ min_leaf }}, least({{ least.most_rows }}, {{ [least.share] | numbers }} * {{ of_sides("sum(n_rows)") }} / {{ n_classes_present }})) - 1e-6
{% endmacro %}
{% macro levels() %}count({{ "b.branch" if missing == "known" else "*" }}) FILTER (n_rows >= {{ min_leaf }} - 1e-6) >= 2{% endmacro %}
{% if not shape.categorical %}{{ cut() }}
{% elif not shape.ordered %}{{ levels() }}
{% else %}if(min(b.gap) IS NULL, {{ levels() }}, {{ cut() }})
{% endif %}
{% endmacro %}

{% macro candidates() %}
{% set parts = "impurities" if rules.n_classes else "means" %}
SELECT {% for key in branches.keys %}b.{{ key }}, {% endfor %}
{% if rules.n_classes %}parent.entropy, {{ after("entropy") }} AS conditional_entropy,
    -sum({{ criteria.x_ln_x("share", "") }}) / {{ criteria.ln_2() }} AS split_info,
    {{ after("gini") }} AS gini, parent.gini AS node_gini,
    {{ after("error") }} AS misclassification, parent.error AS node_misclassification,
{% else %}
{{ removed(rules.criterion) }} AS gain,
{% if is_poisson %}
    {{ removed("squared_error") }} AS squared_error_gain,
{% endif %}
{% endif %}
{% if is_charged %}
    {{ admitted() }} AS admitted, sum(n_rows) AS n,
{% endif %}
{% if shape.categorical and not shape.groups_levels %}
    list(b.branch ORDER BY {{ branches.in_order("b.branch") }}){{ " FILTER (b.branch IS NOT NULL)" if missing else "" }} AS levels,
{% endif %}
{% if missing == "branch" %}
    CASE WHEN count(*) IN (2, count(b.branch)) THEN '' WHEN count(*) = 3 THEN ' | other values | NULL'
    ELSE ' | NULL' END AS rest,
{% endif %}
    string_agg({% if missing in ("known", "branch") %}if(b.branch IS NULL, '(NULL) ', '') || {% endif %}b.tally, ' | ' ORDER BY {{ branches.in_order("b.branch") }}) AS {{ tallies }}
  FROM {{ parts }} AS b{% if missing == "known" %} JOIN {{ parts }} AS k ON k.known = b.feature{% endif %}, (FROM {{ parts }} WHERE feature IS NULL{{ " AND known IS NULL" if missing == "known" else "" }}) AS parent,
    (SELECT b.size / parent.size AS share{% if missing == "known" %}, if(b.branch IS NULL, 0, share) AS w{% endif %}{% if is_charged or min_leaf > 1 %}, share * {{ rows.n_rows() }} AS n_rows{% endif %})
  GROUP BY ALL HAVING count({{ "b.branch" if missing == "known" else "*" }}) >= 2
{%- if min_leaf > 1 and not is_charged %} AND {{ of_sides("min(n_rows)") if missing == "known" else "min(n_rows)" }} >= {{ min_leaf }} - 1e-6{% endif %}
{%- if is_poisson %} AND {{ of_sides("min(b.mean)") if missing == "known" else "min(b.mean)" }} > 0{% endif +%}
{% endmacro %}

{# Lower is better. Rounding makes a tie of what differs by noise alone. #}
{% macro score() %}
{% if rules.n_classes %}round({{ {"entropy": "conditional_entropy", "gini": "gini"}.get(rules.criterion, "misclassification") }}, 11)
{% else %}round(-gain / node_{{ "poisson" if is_poisson else "squared_error" }}, 11)
{% endif %}
{% endmacro %}

{# Ties go to the earlier column, and within it to the earlier cut. #}
{% macro position() %}list_position((SELECT list(column_name) FROM (DESCRIBE node)), feature){% endmacro %}
{% macro in_turn() %}
{{ ", threshold" if shape.ordered else "" }}{{ ", way" if shape.groups_levels else "" }}{{ ", split" if shape.ordered and missing == "learned" else "" }}
{% endmacro %}

{% macro only_the_best() %}
{% if shape.ordered or shape.groups_levels %}QUALIFY row_number() OVER (PARTITION BY feature ORDER BY {{ score() }}{{ in_turn() }}) = 1{% endif %}
{% endmacro %}

{% macro winner() %}
SELECT feature, entropy - conditional_entropy AS gain
{% if shape.ordered %}
    FROM (FROM candidates {{ only_the_best() }})
  WHERE gain > 1e-11{{ " OR gap IS NULL" if shape.categorical else "" }}
{% else %}
    FROM candidates
{% endif %}
    QUALIFY gain >= avg(gain) OVER () - 0.001
  ORDER BY round(gain / split_info, 11) DESC,
    {{ position() }} LIMIT 1
{% endmacro %}

{# A split in the words of core/conditions.py. Those with two sides have them already. #}
{% macro split() %}
{% macro by_level() %}feature || ' = ' || array_to_string(if(len(levels) = 2, levels[:1], levels), ' | '){% endmacro %}
{% if shape.groups_levels or not shape.categorical %}split
{%- elif shape.ordered %}coalesce(split, {{ by_level() }})
{%- else %}{{ by_level() }}
{%- endif %}{{ " || rest" if missing == "branch" else "" }}
{% endmacro %}

{% macro node_impurity() %}
{% macro average(value) %}{% if roles.weight %}weighted_avg({{ value }}, {{ roles.weight }}){% else %}avg({{ value }}){% endif %}{% endmacro %}
{% macro squared() %}({{ rows.y() }} - mean) ** 2{% endmacro %}
(SELECT {{ average(squared()) }} AS node_squared_error
{%- if is_poisson %}, {{ average(criteria.target_purity("poisson", rows.y(), "mean")) }} AS node_poisson{% endif +%}
    FROM node, (SELECT {{ average(rows.y()) }} AS mean FROM node))
{% endmacro %}

{% macro table() %}
SELECT feature,
    {{ split() }}{{ "" if split() == "split" else " AS split" }},
    {{ "" if shape.ordered else "NULL AS " }}threshold,
{%- if rules.n_classes %} entropy, conditional_entropy,
    greatest(entropy - conditional_entropy, 0) AS gain, split_info, gain / split_info AS gain_ratio,
    gini, node_gini, misclassification, node_misclassification,
{% if is_charged %}
    log2(nullif(sum(admitted::INT) OVER (PARTITION BY feature), 0)) / n AS correction,
    gain - correction AS corrected_gain, corrected_gain / split_info AS corrected_gain_ratio, admitted,
{% endif %}
{% else %} gain, node_squared_error - {{ "squared_error_gain" if is_poisson else "gain" }} AS squared_error, node_squared_error,
{% if is_poisson %}
    node_poisson - gain AS poisson, node_poisson,
{% endif %}
{% endif %}
    {{ ("entropy" if rules.n_classes else rules.criterion) | literal }} AS gain_measure, {{ tallies }}
FROM candidates{% if not rules.n_classes %}, {{ node_impurity() }}{% endif +%}
{% if only_the_best() and not every %}
    {{ only_the_best() }}
{% endif %}
ORDER BY {{ "feature IN (SELECT feature FROM winner) DESC, " if rules.by_ratio else "" }}
{%- if every %}min({{ score() }}) OVER (PARTITION BY feature){% else %}{{ score() }}{% endif %},
    {{ position() }}{{ in_turn() if every else "" }}
{% endmacro %}
