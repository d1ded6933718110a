{# Moves the rows of `table` by `cuts`, in place. Rows that keep their node are not touched: the
   bits of `leaving` say whether the low, the high and the missing values go elsewhere. #}
{% import "macros/work.sql" as work %}
UPDATE {{ table }} AS work
SET k = {{ work.key(layout, work.child_by_threshold(cuts.features)) }}
FROM ({{ cuts.query }}) AS cuts
WHERE cuts.node = {{ work.node(layout) }}
    {# Unlike a comparison of the child with the node, this looks the value up only once. #}
    AND ((cuts.leaving >> coalesce(CAST({{ work.tested("cuts", cuts.features) }} > cuts.threshold AS INTEGER), 2)) & 1) = 1
