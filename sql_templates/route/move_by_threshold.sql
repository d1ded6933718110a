{# Moves the rows of `table` by `cuts`, in place. Rows that keep their node are not touched. #}
{% import "macros/work.sql" as work %}
UPDATE {{ table }} AS work
SET k = {{ work.key(layout, work.child_by_threshold(cuts.features)) }}
FROM ({{ cuts.query }}) AS cuts
WHERE cuts.node = {{ work.node(layout) }} AND {{ work.child_by_threshold(cuts.features) }} <> cuts.node
