{# At most one row: the least key `of` those that only the subjects have ("ours"), that only the related table
   has ("theirs"), or that it has "repeated". #}
{% from "data/relations/checks/by_key.sql" import by_key %}
SELECT {{ keys | join }}
FROM ({{ by_key(ours, theirs, keys, time) }}) AS by_key
WHERE is_whole
    AND {% if of == "ours" %}n_theirs = 0{% elif of == "theirs" %}n_ours = 0{% else %}n_theirs > 1{% endif +%}
ORDER BY {{ keys | join }}
LIMIT 1
