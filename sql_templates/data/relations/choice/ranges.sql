{# One row with the ends of some columns of the `seen` events, given as pairs of a place and whether it is a
   boolean, and how many values each has. #}
SELECT
{% for place, is_boolean in columns %}
    {% set value = ("CAST(v# AS INTEGER)" if is_boolean else "v#") | each([place]) %}
    min({{ value }}) AS low_{{ place }}, max({{ value }}) AS high_{{ place }}, count(v{{ place }}) AS n_{{ place }},
{% endfor %}
    count(*) AS n
FROM ({{ seen }}) AS seen
