{# Squashes a value into [0, 254]. Each step keeps order even under rounding, which the shorter
   d / (abs(d) + spread) does not. Bins never decide a split, only where to look. #}
{% macro squashed(value, centre, spread, top) %}
(127 + sign({{ value }} - {{ centre }}) * (127 - {{ top }} / (abs({{ value }} - {{ centre }}) + {{ spread }})))
{% endmacro %}

{% macro position(value, squash) %}
{{ squashed(value, number(squash.centre, squash), number(squash.spread, squash), number(127 * squash.spread, squash)) }}
{% endmacro %}

{% macro number(value, squash) %}{{ d.single(value | literal) if squash.single and d.has_single_arithmetic else value | literal }}{% endmacro %}

{% macro stored(feature, shift) %}{% if shift %}(b{{ feature }} >> {{ shift }}){% else %}b{{ feature }}{% endif %}{% endmacro %}

{# Positions leave this much room between bins for the finer bins. #}
{% set stride = 65536 %}

{# The slots that a live bin owns when it is cut into `n_finer` parts. #}
{% macro room(n_finer) %}{{ n_finer + n_finer // 2 + 2 }}{% endmacro %}
