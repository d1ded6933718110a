{# The work table. `k` holds a row's node and class in one key; all rows start in node 0, but for
   those `held_out`, in node 1. Then come the columns of `layout`, and a bin per squashed feature.
   `rows` are encoded rows, or if `again` an earlier work table that needs better bins. #}
{% import "macros/bins.sql" as bins %}
{% import "macros/work.sql" as work %}
{% macro x(feature) %}x{{ feature }}{% endmacro %}
SELECT
{% for feature in layout.features %}
    x{{ feature }},
{% endfor %}
{% for feature, squash in squashes %}
    CAST({{ bins.position(x(feature), squash) }} AS {{ d.bin_type() }}) AS b{{ feature }},
{% endfor %}
    {{ "part," if layout.has_parts else "" }}
{% if again %}
    {{ "y, t," if layout.is_regression else "" }} {{ "w," if layout.has_w else "" }} {{ "n," if layout.has_n else "" }} k
{% else %}
    {% if layout.is_regression %}y, {{ d.double(0) }} AS t,{% endif +%}
    {% if layout.has_w %}{{ "w" if has_weight else d.double(1) }}{{ " * n" if has_frequency else "" }} AS w,{% endif +%}
    {% if layout.has_n %}{{ "n" if has_frequency else d.double(1) }} AS n,{% endif +%}
    CAST(label{% if held_out %} + part * {{ layout.n_labels }}{% endif %} AS {{ work.key_type(layout) }}) AS k
{% endif %}
FROM {{ rows }} AS encoded
