{# One row per label (`subject`, NULL if missing) and distinct answer of the tree, among the
   weighted `rows`. `actual` is the label's place in `classes`, or -1. #}
{% from "assess/probability.sql" import code_of %}
{% from "assess/totals.sql" import totals %}
SELECT
    subject,
    {{ code_of(classes) }} AS actual,
    predicted,
{% for _ in classes %}
    p{{ loop.index0 }},
{% endfor %}
    {{ totals() }}
FROM ({{ rows }}) AS weighted
GROUP BY subject, predicted{% for _ in classes %}, p{{ loop.index0 }}{% endfor %}

