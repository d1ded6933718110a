{# One row per row of `scored`: the `inputs` under their own names, the `prediction`, which is one
   of `labels` or else the value, and a column per name in `probabilities`. #}
SELECT
{% for name in inputs %}
    i{{ loop.index0 }} AS {{ name | name }},
{% endfor %}
{% if labels %}
    CASE predicted {% for label in labels %}WHEN {{ loop.index0 }} THEN {{ label }} {% endfor %}END
{% else %}
    predicted
{% endif %}
    AS {{ prediction | name }}
{% for name in probabilities %}
    , p{{ loop.index0 }} AS {{ name | name }}
{% endfor %}
FROM ({{ scored }}) AS scored
