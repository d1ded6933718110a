{# A sample with an array of cells in each row. The macros are those of columns.sql. #}

{% macro bins(layout) %}cells, {% endmacro %}
{% macro cell(layout, at) %}
coalesce(CAST(v{{ at }} AS INTEGER), {{ layout.n_bins[at] }}) + {{ layout.origins[at] }}
{% endmacro %}
{% macro stored(layout) %}
{% call d.array_of() %}
{% for _ in layout.n_bins %}{{ cell(layout, loop.index0) }}{{ "" if loop.last else ", " }}{% endfor %}
{% endcall %} AS cells,
{% endmacro %}

{% macro code(node, features, tested, places) %}{{ d.at("cells", d.element(features, "INTEGER", node)) }}{% endmacro %}

{% macro held(feature) %}{{ d.at("cells", feature) }}{% endmacro %}

{% macro count(rows, layout, features, node, learnt, sums, derivatives) %}
SELECT node, {{ d.at("cells", "feature") }} AS cell, {{ sums }}
FROM (
    SELECT node, cells, n, g, h, {{ d.each_of(d.constants(features, "INTEGER")) }} AS feature
    FROM (
        SELECT {{ node }} AS node, cells, n, {{ derivatives.g }} AS g, {{ derivatives.h }} AS h
        FROM {{ rows }} AS sample
        WHERE {{ learnt }}
        {{ d.computed_once() }}
    ) AS derived
) AS stacked
GROUP BY 1, 2
{% endmacro %}
