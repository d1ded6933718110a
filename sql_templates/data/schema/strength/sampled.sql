{# The `rows` that have a target: all of them, or about `share` of them, scattered evenly. #}
SELECT * FROM (
    SELECT *, {{ d.row_id() }} AS position FROM ({{ rows }}) AS typed WHERE target IS NOT NULL
) AS numbered
{% if share < 1 %}
WHERE position % 2147483648 * 2654435761 % 4294967296 < {{ (share * 4294967296) | int }}
{% endif %}
