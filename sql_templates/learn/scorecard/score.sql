{# The score of a sample's row: the `intercepts` of its slot, and what each of the `lookups` has for it. #}
{% import objective.template as formulas %}
{% from "learn/scorecard/lookup.sql" import looked_up %}
({{ formulas.first_score(objective) }} + {{ d.element(intercepts, d.double_type(), "slot") }}
{% for dozen in lookups | batch(12) %}
    + (0{% for lookup in dozen %} + {{ looked_up(layout, lookup, d.double_type()) }}{% endfor %})
{% endfor %}
)
