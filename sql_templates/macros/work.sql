{# The columns of a work table (see prepare/work.sql), but for `k`, and with `scaled` weights. #}
{% macro carried(layout, scaled=none, with_t=true) %}
{% for feature in layout.features %}work.x{{ feature }}, {% endfor %}
{% for feature in layout.binned %}work.b{{ feature }}, {% endfor %}
{% if layout.has_parts %}work.part, {% endif %}
{% if layout.is_regression %}work.y, {{ "work.t, " if with_t else "" }}{% endif %}
{% if layout.has_w %}{{ scaled("work.w") if scaled else "work.w" }} AS w, {% endif %}
{% if layout.has_n %}{{ scaled("work.n") if scaled else "work.n" }} AS n, {% endif %}
{% endmacro %}

{% macro node(layout) %}{{ d.quotient("work.k", layout.n_labels) }}{% endmacro %}

{# The key of the same row in another node. #}
{% macro key(layout, child) %}CAST({{ child }} * {{ layout.n_labels }} + work.k % {{ layout.n_labels }} AS {{ key_type(layout) }}){% endmacro %}

{% macro key_type(layout) %}{{ d.narrow_key_type() if layout.has_narrow_keys else "INTEGER" }}{% endmacro %}

{# The value of the feature that `moves` tests. #}
{% macro tested(moves, features) %}
{% if features | length == 1 %}
work.x{{ features[0] }}
{% else %}
CASE {{ moves }}.feature{% for feature in features %} WHEN {{ feature }} THEN work.x{{ feature }}{% endfor %} END
{% endif %}
{% endmacro %}

{# The child that a row's value leads to under `cuts` (node, feature, threshold, low, high, missing). #}
{% macro child_by_threshold(features) %}
coalesce(CASE {{ tested("cuts", features) }} <= cuts.threshold WHEN TRUE THEN cuts.low WHEN FALSE THEN cuts.high END, cuts.missing)
{% endmacro %}

{# A regression target relative to its node's `scales`: within -1 and 1, and for Poisson not centred. #}
{% macro standard_target() %}(work.y - scales.centre) / scales.span{% endmacro %}
