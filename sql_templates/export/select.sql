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
   first, or else refuses. Of those, the `working` ones are left out if the dialect can, and others `kept`. #}
{% macro adding(columns, rows, kept, working) %}
SELECT
{% for name, expression in columns %}
  {{ expression }}{{ "\n  " if "--" in expression.rpartition("\n")[2] else " " }}AS {{ name | name }},
{% endfor %}
{% if working and d.carries_rows %}
    {% for name in kept %}
  earlier.{{ name }},
    {% endfor %}
  {{ d.fields_of("earlier.sqltree_row") }}
{% elif working and d.excluding %}
  earlier.* {{ d.excluding }} ({{ working | join }})
{% else %}
  earlier.*
{% endif %}
FROM {{ rows }} earlier
{% endmacro %}

{% macro kept_apart(query) %}
{{ query }}
{{ d.computed_once() }}
{% endmacro %}

{% macro carrying(table) %}
SELECT {{ d.row_of("sqltree_row") }} AS sqltree_row, sqltree_row.* FROM {{ table }} sqltree_row
{% endmacro %}

{# The named `steps` (name, remark, query), and then the `last` with its `remark`. #}
{% macro select(heading, steps, remark, last) %}
{% for line in heading %}
{{ line }}
{% endfor %}
{% for name, purpose, query in steps %}

{{ purpose }}
{{ "WITH " if loop.first else "" }}{{ name }} AS (
  {{ query }}
){{ "" if loop.last else "," }}
{% endfor %}

{{ remark }}
{{ last }}
{% endmacro %}
