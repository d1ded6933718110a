{# Moves the rows of `table` by `tests` and `levels` (see move.sql), in place. #}
{% import "macros/work.sql" as work %}
UPDATE {{ table }} AS work
SET k = {{ work.key(layout, "levels.child") }}
FROM ({{ tests.query }}) AS tests, ({{ levels }}) AS levels
WHERE tests.node = {{ work.node(layout) }}
    AND levels.address = tests.origin + {{ work.tested("tests", tests.features) }}
