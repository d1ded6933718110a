{# Squashes a value into [0, 254], keeping order even under rounding. `squash.spread` is a power of
   two, so that the two halves meet at exactly 127. Bins never decide a split, only where to look. #}
{% macro position(value, squash) %}
{% set centre, spread, top = number(squash.centre, squash), number(squash.spread, squash), number(127 * squash.spread, squash) %}
CASE WHEN {{ value }} < {{ centre }} THEN {{ top }} / ({{ spread }} - ({{ value }} - {{ centre }})) ELSE 254 - {{ top }} / ({{ spread }} + ({{ value }} - {{ centre }})) END
{% endmacro %}

{% macro number(value, squash) %}{{ d.single(value | literal) if squash.single and d.has_single_arithmetic else value | literal }}{% endmacro %}

{% macro stored(feature, shift) %}{% if shift %}(b{{ feature }} >> {{ shift }}){% else %}b{{ feature }}{% endif %}{% endmacro %}

{# Positions leave this much room between bins for the finer bins. #}
{% set stride = 65536 %}
