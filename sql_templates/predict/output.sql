{# One row per row of `scored`: the `inputs` under their own names, the `answer`, which is the
   `node_id`, one of `labels` or else the value, and a column per name in `probabilities`. #}
SELECT
{% for name in inputs %}
    i{{ loop.index0 }} AS {{ name | name }},
{% endfor %}
{% if node_id %}
    node_id
{% elif labels %}
    CASE predicted {% for label in labels %}WHEN {{ loop.index0 }} THEN {{ label }} {% endfor %}END
{% else %}
    predicted
{% endif %}
    AS {{ answer | name }}
{% for name in probabilities %}
    , p{{ loop.index0 }} AS {{ name | name }}
{% endfor %}
FROM ({{ scored }}) AS scored
