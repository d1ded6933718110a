{# A sample with a column of bins for each feature, and its gradients stored. See layouts.py. #}

{# Its columns of bins, and how they are made from a pool's. #}
{% macro bins(layout) %}{{ "v#, " | each(range(layout.n_bins | length), "") }}{% endmacro %}
{% macro stored(layout) %}
{% for n_bins in layout.n_bins %}coalesce(v{{ loop.index0 }}, {{ n_bins }}) AS v{{ loop.index0 }}, {% endfor %}
{% endmacro %}

{# What a row holds for the one of `features` that its `node` tests. They are at these `places` in
   `tested`, which has each once. #}
{% macro code(node, features, tested, places) %}
{{ d.at(some(tested), d.element(places, "INTEGER", node)) }}
{% endmacro %}
{% macro some(features) %}({% call d.array_of() %}{{ "v#" | each(features) }}{% endcall %}){% endmacro %}

{# What a row holds for one feature. #}
{% macro held(feature) %}v{{ feature }}{% endmacro %}

{# One row per node and cell of the `features`, with the `sums` of the `rows` that are `learnt` from. #}
{% macro count(rows, layout, features, node, learnt, sums, derivatives) %}
{% for feature in features %}
SELECT {{ node }} AS node, CAST(v{{ feature }} AS INTEGER) + {{ layout.origins[feature] }} AS cell, {{ sums }}
FROM {{ rows }} AS sample
WHERE {{ learnt }}
GROUP BY {{ node }}, v{{ feature }}
{{ "" if loop.last else "UNION ALL" }}
{% endfor %}
{% endmacro %}
