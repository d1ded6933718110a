{# The parts of a model's SQL expression, for expressions.py and answers.py. A `value` is NULL where
   it is missing, and a condition that is NULL counts as false. `arms` pair a condition and a result. #}

{% macro constant(value) %}{{ value | literal }}{% endmacro %}
{% macro temporal(kind, text) %}{{ d.temporal(kind, text) }}{% endmacro %}

{% macro always() %}1 = 1{% endmacro %}
{% macro never() %}1 = 0{% endmacro %}
{% macro is_missing(value) %}{{ value }} IS NULL{% endmacro %}
{% macro is_known(value) %}{{ value }} IS NOT NULL{% endmacro %}
{% macro above(value, bound) %}{{ value }} > {{ bound }}{% endmacro %}
{% macro at_most(value, bound) %}{{ value }} <= {{ bound }}{% endmacro %}
{% macro below(value, bound) %}{{ value }} < {{ bound }}{% endmacro %}
{% macro at_least(value, bound) %}{{ value }} >= {{ bound }}{% endmacro %}
{% macro among(value, levels) %}
{% if levels | length == 1 %}{{ value }} = {{ levels[0] }}{% else %}{{ listed(value, "IN", levels, " OR ") }}{% endif %}
{% endmacro %}
{% macro not_among(value, levels) %}{{ listed(value, "NOT IN", levels, " AND ") }}{% endmacro %}
{% macro listed(value, operator, levels, joint) %}
{% set is_long = levels | length > d.longest_list %}
{{ "(" if is_long else "" }}{% for part in levels | batch(d.longest_list) %}
{{ value }} {{ operator }} ({{ part | join }}){{ "" if loop.last else joint }}{% endfor %}{{ ")" if is_long else "" }}
{% endmacro %}
{% macro any_of(conditions) %}({{ conditions | join(" OR ") }}){% endmacro %}
{# Whether a `cell` is missing, by the `guard` that a value passes. Only the first is safe in a WHERE. #}
{% macro lacks(cell, guard) %}
{% if d.trusts_statistics %}CASE WHEN {{ guard }} THEN {{ cell }} END IS NULL
{% else %}{{ fails(cell, guard) }}
{% endif %}
{% endmacro %}
{% macro fails(cell, guard) %}
{{ cell }} IS NULL OR NOT {{ guard if guard.lower().startswith("isfinite(") else bracketed(guard) }}
{% endmacro %}

{% macro greatest(values) %}{{ d.greatest(values) }}{% endmacro %}
{% macro value_by_node(values) %}{{ d.element(values, d.double_type(), "node_id") }}{% endmacro %}
{% macro class_by_node(codes) %}{{ d.element(codes, "INTEGER", "node_id") }}{% endmacro %}
{% macro array(values) %}{% call d.array_of() %}{{ values | join(",\n") }}{% endcall %}{% endmacro %}
{% macro at(array, position) %}{{ d.at(array, position) }}{% endmacro %}
{% macro let(name, value, body) %}{% call d.let(name, value) %}{{ body }}{% endcall %}{% endmacro %}
{% macro complement(share) %}(1 - {{ share }}){% endmacro %}
{% macro bracketed(expression) %}({{ expression }}){% endmacro %}
{% macro all_of(conditions) %}{{ conditions | join(" AND ") }}{% endmacro %}
{% macro product(factors) %}{{ factors | join(" * ") }}{% endmacro %}
{% macro quotient(dividend, divisor) %}({{ dividend }} / {{ divisor }}){% endmacro %}
{% macro power(exponent, largest) %}
exp({{ d.least([d.greatest([exponent, (-largest) | literal]), largest | literal]) }})
{% endmacro %}
{% macro logistic(odds_against) %}(1 / (1 + {{ odds_against }})){% endmacro %}
{# NULL unless the exposure is above 0, whether or not `greatest` skips a NULL. #}
{% macro exposed(rate, exposure) %}{{ rate }} * nullif({{ d.greatest([exposure, d.double(0)]) }}, 0){% endmacro %}
{# The one of `values` that stands at `place`, from 0, once they are sorted. #}
{% macro nth_smallest(values, place) %}
{% if values | length == 1 %}{{ values[0] }}
{% elif place == 0 %}{{ d.least(values) }}
{% elif place == values | length - 1 %}{{ d.greatest(values) }}
{% else %}{{ d.sorted_at(values, place) }}
{% endif %}
{% endmacro %}
{% macro sum(terms, indent) %}
{% for term in terms %}
{% if not loop.first %}{{ indent }}+ {% endif %}{{ term }}
{% endfor %}
{% endmacro %}

{# With a `subject`, the conditions are values to compare it with. #}
{% macro case(arms, otherwise, indent, subject="") %}
CASE{{ " " if subject else "" }}{{ subject }}
{% for condition, result in arms %}
{{ indent }}  WHEN {{ condition }} THEN {{ result }}
{% endfor %}
{{ indent }}  ELSE {{ otherwise }}
{{ indent }}END
{% endmacro %}
{% macro matching(subject, arms, otherwise="NULL") %}{{ case(arms, otherwise, "", subject) }}{% endmacro %}

{% macro short_case(arms, otherwise) %}
CASE {% for condition, result in arms %}WHEN {{ condition }} THEN {{ result }} {% endfor %}ELSE {{ otherwise }} END
{% endmacro %}
