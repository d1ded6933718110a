{% macro parsed(cell, spelling) %}{{ cell }}{% endmacro %}
