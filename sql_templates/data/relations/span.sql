{# One row: the ends of the time v0, among the `rows` that have any target v1. #}
SELECT min(v0) AS earliest, max(v0) AS latest
FROM ({{ rows }}) AS source
{% if has_target %}
WHERE v1 IS NOT NULL
{% endif %}
