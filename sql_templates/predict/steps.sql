{# A predictor's `Steps` (core/steps.py) in SQL. #}

{# A row's array of its used features' numbers or NULL, then their slots. Each list ends in a 0.
   The features are the columns v0, v1, ..., or else a user's own, as `values` by position. #}
{% macro value(values, feature) %}{% if values %}{{ values[feature] }}{% else %}v{{ feature }}{% endif %}{% endmacro %}
{% macro cells(predictor, values=none) %}
{% call d.array_of() %}
{% for feature in predictor.used_features %}
    {% if predictor.features[feature].is_categorical %}NULL{% else %}{{ value(values, feature) }}{% endif %},
{% endfor %}
    {{ d.double(0) }},
{% for feature in predictor.used_features %}
    {% set levels = predictor.features[feature].levels %}
    {% if levels %}
    CASE {{ value(values, feature) }}
        {%- for level in levels %} WHEN {{ level | literal }} THEN {{ loop.index }}{% endfor %} ELSE 0 END,
    {% else %}
    CASE WHEN {{ value(values, feature) }} IS NULL THEN 2 ELSE 0 END,
    {% endif %}
{% endfor %}
    0
{% endcall %}
{% endmacro %}

{# The lists that `advance` reads. Inside a lambda, DuckDB would copy a constant at every call. #}
{% set fields = {
    "step_column": "column", "step_threshold": "threshold", "step_first": "first", "step_pattern": "pattern",
    "jumps": "jumps",
} %}
{% macro constants(steps, name) %}
{{ d.constants(steps[fields[name]], d.double_type() if name == "step_threshold" else "INTEGER") }}
{% endmacro %}
{% macro lists(steps) %}
{% for name in fields %}
{{ constants(steps, name) }} AS {{ name }}{{ "" if loop.last else "," }}
{% endfor %}
{% endmacro %}
{# The same within one expression, around the call block. #}
{% macro with_lists(steps) %}{{ named(steps, [] if d.repeats_lists else fields | list, caller()) }}{% endmacro %}
{% macro named(steps, names, body) %}
{% if names %}
{% call d.let(names[0], constants(steps, names[0])) %}{{ named(steps, names[1:], body) }}{% endcall %}
{% else %}{{ body }}
{% endif %}
{% endmacro %}
{% macro at(steps, name, position="step") %}
{{ d.at(constants(steps, name) if d.repeats_lists else name, position) }}
{% endmacro %}

{% macro end_of(steps, root, length) %}
{% call d.repeated(root, length) %}{{ advance(steps) }}{% endcall %}
{% endmacro %}
{# The step after `step`, for a row with its `cells` and the `lists`. #}
{% macro advance(steps) %}
{{ at(steps, "step_first") }} +
{% if steps.has_reversed %}
{{ at(steps, "jumps", place(steps, true)) }}
{% else %}
coalesce({{ side(steps) }}, {{ at(steps, "jumps", place(steps, false)) }})
{% endif %}
{% endmacro %}
{% macro side(steps) %}{{ d.integer(is_above(steps)) }}{% endmacro %}
{% macro is_above(steps) %}
{{ d.at("cells", at(steps, "step_column")) }} > {{ at(steps, "step_threshold") }}
{% endmacro %}
{% macro place(steps, with_side) %}
{{ at(steps, "step_pattern") }} + {{ d.integer(d.at("cells", slot_place(steps))) }}
{% if with_side %}+ coalesce({{ side(steps) }}, 0){% endif %}
{% endmacro %}
{% macro slot_place(steps) %}{{ at(steps, "step_column") }} + {{ steps.n_columns + 1 }}{% endmacro %}
