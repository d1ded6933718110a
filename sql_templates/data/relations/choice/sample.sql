{# The `seen` events of a `share` of the keys in the table `keyed`. Of a key with over `most` events, about so
   many are kept, in thin slices of time all along its history. #}
{% macro slices() %}((e.moment - k.opened) / (k.closed - k.opened) * 1000.618){% endmacro %}
SELECT e.*
FROM ({{ seen }}) AS e
{% if share < 1 or most %}
JOIN (SELECT * FROM {{ keyed }} WHERE lot < {{ share | literal }}) AS k
    ON {{ "e.k# = k.k#" | each(range(n_keys), " AND ") }}
{% endif %}
{% if most %}
WHERE CASE
    WHEN k.n <= {{ most }} OR k.closed = k.opened THEN 0
    ELSE ({{ slices() }} - floor({{ slices() }})) * k.n
END < {{ most }}
{% endif %}
