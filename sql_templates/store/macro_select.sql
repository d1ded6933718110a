{# DuckDB only. What the macro gives: a table's columns, then a tree's node_id, prediction (or the
   `quantiles`), its probability, that of the class `positive` and a scorecard's `points`. A subject
   of related tables that has no time has no answer. #}
{% macro answer() %}
{% if is_related %}CASE WHEN sqltree_is_timed THEN {{ caller() }} END{% else %}{{ caller() }}{% endif %}
{% endmacro %}
SELECT
    unnest(sqltree_inputs),
{% if has_nodes %}
    {% call answer() %}node_id{% endcall %} AS node_id,
{% endif %}
{% if labels %}
    {% call answer() %}[{{ labels | join }}][predicted + 1]{% endcall %} AS prediction,
    {% call answer() %}
    CASE predicted {% for _ in labels %}WHEN {{ loop.index0 }} THEN p{{ loop.index0 }} {% endfor %}END
    {% endcall %} AS probability
{% else %}
    {% for name in quantiles %}
    {% call answer() %}p{{ loop.index0 }}{% endcall %} AS {{ name | name }},
    {% else %}
    {% call answer() %}predicted{% endcall %} AS prediction,
    {% endfor %}
    CAST(NULL AS DOUBLE) AS probability
{% endif %}
{% if positive is not none %}
    , {% call answer() %}p{{ positive }}{% endcall %} AS positive_probability
{% endif %}
{% if points %}
    , {% call answer() %}{{ points }}{% endcall %} AS points
{% endif %}
FROM ({{ scored }}) AS scored
{% if is_related %}
ORDER BY sqltree_place
{% endif %}
