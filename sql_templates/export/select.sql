{# The parts of a whole SELECT for review, for select.py. #}
{% macro remarked(result, remark) %}{{ result }}  {{ remark }}{% endmacro %}

{# Nothing says which events came before a subject without a time, so it has no answer. #}
{% macro if_timed(answer, cutoffs) %}
{% if cutoffs %}
CASE WHEN {{ "# IS NOT NULL" | each(cutoffs, "\n  AND ") }} THEN
{{ answer }}
END
{% else %}{{ answer }}
{% endif %}
{% endmacro %}

{% macro qualified(parts) %}{{ parts | join(".") }}{% endmacro %}

{% macro by(column, arms) %}
CASE {{ column | name }}
{% for key, result in arms %}
  WHEN {{ key }} THEN {{ result }}
{% endfor %}
END
{% endmacro %}

{# A step's columns come before those that it reads, since an engine that meets a name twice takes the
   first, or else refuses. #}
{% macro adding(columns, rows) %}
SELECT
{% for name, expression in columns %}
{{ expression }}
  AS {{ name | name }},
{% endfor %}
earlier.*
FROM {{ rows }} earlier
{% endmacro %}

{# Each of the `steps` (name, remark, columns) adds its columns to the one before, or to the `table`.
   The `related` steps (name, remarks, query) come first, and the last of them stands in for the table. #}
{% macro select(remarks, table, related, steps) %}
{% for line in remarks %}
{{ line }}
{% endfor %}
{% for name, lines, query in related %}

{{ lines | join("\n") }}
{{ "WITH " if loop.first else "" }}{{ name }} AS (
{{ query }}
){{ "," if steps[1:] or not loop.last else "" }}
{% endfor %}
{% set start = related[-1][0] if related else table %}
{% for name, remark, columns in steps %}
    {% set rows = start if loop.first else loop.previtem[0] | name %}

{{ remark }}
    {% if loop.last %}
{{ adding(columns, rows) }}
    {% else %}
{{ "WITH " if loop.first and not related else "" }}{{ name | name }} AS (
{{ adding(columns, rows) }}
){{ "," if loop.revindex > 2 else "" }}
    {% endif %}
{% endfor %}
{% endmacro %}
