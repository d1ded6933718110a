{# As stepped.sql, but one expression over the features' `values`: the array of the predictor's scores.
   Each of the `parts` is the `Steps` of the trees of one turn, with its `amounts` by score and step. #}
{% from "predict/steps.sql" import cells, end_of, with_lists %}
{% macro ends(steps) %}
{% call with_lists(steps) %}
{% call d.mapped(range(steps.roots | length)) %}
{{ end_of(steps, d.element(steps.roots, "INTEGER", "item"), d.element(steps.lengths, "INTEGER", "item")) }}
{% endcall %}
{% endcall %}
{% endmacro %}
{% macro score(place, ends, amounts) %}
{{ predictor.baseline[place] | literal }} +
{% call d.summed(ends) %}{{ d.element(amounts, d.double_type(), "step") }}{% endcall %} / {{ predictor.divisor }}
{% endmacro %}
{% call d.let("cells", cells(predictor, values)) %}
{% if predictor.width > 1 %}
{% call d.let("ends", ends(parts[0][0])) %}
{% call d.array_of() %}
{% for amounts in parts[0][1] %}
{{ score(loop.index0, "ends", amounts) }}{{ "" if loop.last else "," }}
{% endfor %}
{% endcall %}
{% endcall %}
{% else %}
{% call d.array_of() %}
{% for steps, amounts in parts %}
{{ score(loop.index0, ends(steps), amounts[0]) }}{{ "" if loop.last else "," }}
{% endfor %}
{% endcall %}
{% endif %}
{% endcall %}
