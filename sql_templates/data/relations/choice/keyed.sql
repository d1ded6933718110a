{# One row per key of the `seen` events, with a `lot` below 1 that depends only on its place among the keys.
   `is_text` has an entry for each of the key's columns. #}
{% from "data/relations/choice/lots.sql" import scattered %}
{% set keys = "k#" | each(range(is_text | length)) %}
SELECT
    {{ keys }}, count(*) AS n, min(moment) AS opened, max(moment) AS closed, max(latest) AS latest,
    {% call scattered() %}
    {% for own in is_text %}
        {% set key = "k#" | each([loop.index0]) %}
        {{ d.by_code_point(key) if own else key }} ASC{{ "" if loop.last else "," }}
    {% endfor %}
    {% endcall %} AS lot
FROM ({{ seen }}) AS seen
GROUP BY {{ keys }}
