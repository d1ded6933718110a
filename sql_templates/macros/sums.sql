{# A set of rows is summed up in the columns <side>s0, <side>s1, ..., laid out by `p`, a Scoring:
   the weight of each class, or for regression the weight, target and squared target. #}

{% macro of(side, position) %}{{ side }}s{{ position }}{% endmacro %}

{# `caller(position)` for each sum, named for `side`. #}
{% macro each(p, side="") %}
{% for position in range(p.sums | length) %}
    {{ caller(position) }} AS {{ side }}s{{ position }}{{ "," if not loop.last else "" }}
{% endfor %}
{% endmacro %}

{% macro listed(p, side="") %}
{% for position in range(p.sums | length) %}{{ side }}s{{ position }}{{ ", " if not loop.last else "" }}{% endfor %}
{% endmacro %}

{# What a row with a `label` and the measures w, n, t and q adds to one sum. #}
{% macro contribution(total) %}
{% if total.labels is none %}
{{ d.double(total.measure | name) }}
{% else %}
CASE WHEN label IN ({{ total.labels | join }}) THEN {{ d.double(total.measure | name) }} ELSE 0 END
{% endif %}
{% endmacro %}

{% macro gathered(p) %}
{% call(position) each(p) %}sum({{ contribution(p.sums[position]) }}){% endcall %}
{% endmacro %}

{# One row's measures. Unweighted work tables need no column for them. #}
{% macro row_measure(table, measure) %}
{% if measure == "q" %}t * t{% if table.weighted %} / w{% endif %}
{% elif measure == "t" %}t
{% elif measure == "w" and table.weighted %}w
{% elif measure == "n" and table.counted %}n
{% else %}1
{% endif %}
{% endmacro %}

{% macro row_measures(p, table) %}
{% for measure in p.measures %}{{ row_measure(table, measure) }} AS {{ measure | name }}{{ ", " if not loop.last else "" }}{% endfor %}
{% endmacro %}

{% macro group_measures(p, table) %}
{% for measure in p.measures %}
{% set value = row_measure(table, measure) %}
{% if value == "1" %}count(*){% else %}sum({{ value }}){% endif %} AS {{ measure | name }}{{ ", " if not loop.last else "" }}
{%- endfor %}
{% endmacro %}

{% macro measures(p) %}{{ p.measures | map("name") | join }}{% endmacro %}

{# A class's weight as the criterion sees it: costs raise the classes that are dear to miss. #}
{% macro class_weight(p, side, label) %}
{% if p.cost_factors %}({{ side }}s{{ label }} * {{ p.cost_factors[label] | literal }}){% else %}{{ side }}s{{ label }}{% endif %}
{% endmacro %}

{# The sum of `caller(label)` over the classes. Planning takes time with the square of a chain's length. #}
{% macro over_classes(p) %}
{% for labels in range(p.n_classes or 1) | batch(12) %}
({% for label in labels %}{{ caller(label) }}{{ " + " if not loop.last else "" }}{% endfor %}){{ " +" if not loop.last else "" }}
{% endfor %}
{% endmacro %}

{% macro weight(p, side) %}
({% call(label) over_classes(p) %}{{ class_weight(p, side, label) }}{% endcall %})
{% endmacro %}

{% macro plain_weight(p, side) %}
({% call(label) over_classes(p) %}{{ side }}s{{ label }}{% endcall %})
{% endmacro %}

{# What the size limits count. #}
{% macro size(p, side) %}
{{ plain_weight(p, side) if p.count_at is none or p.c45 else of(side, p.count_at) }}
{% endmacro %}

{# The mean target, or the share of the positive class. #}
{% macro mean(p, side) %}
{{ of(side, p.positive if p.n_classes else 1) }} / ({{ plain_weight(p, side) }} + 1e-300)
{% endmacro %}

{# Rounds to a multiple of a power of two. Sums of such values are exact, in any order. #}
{% macro fixed(value, quantum) %}floor({{ value }} / {{ quantum }} + 0.5) * {{ quantum }}{% endmacro %}
