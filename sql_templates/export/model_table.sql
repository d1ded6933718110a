{# A model as the rows of a `table`, and the joins by which a SELECT walks them, for model_table.py. #}
{% macro create(table, fields) %}{{ d.create_keyed(table, fields) }}{% endmacro %}
{% macro row(cells) %}{{ d.inserted_row(cells) }}{% endmacro %}
{% macro insert(table, rows) %}
INSERT INTO {{ table }}
{{ d.inserted_rows(rows) }}
{% endmacro %}

{% macro number(value) %}{{ d.double(value) }}{% endmacro %}
{# The position of a category among its `levels`, or NULL. #}
{% macro code(value, levels) %}
CASE {{ value }}
{% for level in levels %}
  WHEN {{ level }} THEN {{ loop.index0 }}
{% endfor %}
END
{% endmacro %}

{# The `cells` of the walker `w`, its step `m`, and the cell that the step tests. #}
{% macro position(cells) %}
SELECT
  {{ "w.c# AS c#" | each(range(cells)) }},
  {{ "m.# AS #" | each(["threshold", "branches", "first_child", "unplaced"]) }},
  CASE m.feature {{ "WHEN # THEN w.c#" | each(range(cells), " ") }} END AS cell
{% endmacro %}

{# One row per tree and distinct `cells` of the `rows`. None, unless the table is this model's, whole. #}
{% macro at_roots(rows, cells, table, checksum, size) %}
{{ position(cells | length) }}
FROM (
  SELECT DISTINCT {% for cell in cells %}{{ cell }} AS c{{ loop.index0 }}{{ "" if loop.last else ", " }}{% endfor +%}
  FROM {{ rows }}
) w
CROSS JOIN (
  SELECT * FROM {{ table }} WHERE root_of = {{ checksum }} AND (SELECT count(*) FROM {{ table }}) = {{ size }}
) m
{{ d.computed_once() }}
{% endmacro %}

{# `branches` has so many `digits` for each side or category: its child from 1, or 0 if it has none. #}
{% macro side() %}
CASE WHEN w.threshold IS NULL THEN {{ d.integer("w.cell") }}
  WHEN w.cell <= w.threshold THEN 0 WHEN w.cell > w.threshold THEN 1 END
{% endmacro %}
{% macro branch(digits) %}{{ d.substring }}(w.branches, 1 + {{ digits }} * {{ side() }}, {{ digits }}){% endmacro %}
{% macro stepped(walkers, table, digits) %}
FROM {{ walkers }} w
JOIN {{ table }} m ON m.step = coalesce(w.first_child - 1 +
  nullif({{ d.integer(branch(digits)) }}, 0), w.unplaced)
{% endmacro %}
{% macro one_down(walkers, cells, table, digits) %}
{{ position(cells) }}
{{ stepped(walkers, table, digits) }}
{{ d.computed_once() }}
{% endmacro %}

{# After the last step: one row per distinct cells, with the `sums` (column, turn or none) over the trees. #}
{% macro summed(walkers, cells, table, digits, sums) %}
SELECT
{% for column, turn in sums %}
    {% if turn is none %}
  sum(m.{{ column }}) AS sqltree_sum_{{ loop.index0 }},
    {% else %}
  sum(CASE WHEN m.turn = {{ turn }} THEN m.{{ column }} END) AS sqltree_sum_{{ loop.index0 }},
    {% endif %}
{% endfor %}
  {{ "w.c# AS sqltree_key_#" | each(range(cells)) }}
{{ stepped(walkers, table, digits) }}
GROUP BY {{ "w.c#" | each(range(cells)) }}
{% endmacro %}

{# The `rows`, with the `columns` made of their `sums`. Equalities alone let every engine join by hashing. #}
{% macro is_null(value) %}CASE WHEN {{ value }} IS NULL THEN 1 ELSE 0 END{% endmacro %}
{% macro of(table, column) %}{{ table }}.{{ column }}{% endmacro %}
{% macro key(place) %}sums.sqltree_key_{{ place }}{% endmacro %}
{% macro total(place, baseline, divisor) %}
{{ baseline | literal }} + sums.sqltree_sum_{{ place }} / {{ divisor }}
{% endmacro %}
{% macro node(place) %}{{ d.integer(total(place, 0, 1)) }}{% endmacro %}
{% macro rejoined(rows, cells, sums, columns) %}
SELECT
{% for name, expression in columns %}
  {{ expression }} AS {{ name | name }},
{% endfor %}
  earlier.*
FROM {{ rows }} earlier
LEFT JOIN {{ sums }} sums
{% for cell in cells %}
  {{ "ON" if loop.first else "AND" }} coalesce(earlier.{{ cell }}, 0) = coalesce({{ key(loop.index0) }}, 0)
  AND {{ is_null(of("earlier", cell)) }}
    = {{ is_null(key(loop.index0)) }}
{% endfor %}
{% endmacro %}
