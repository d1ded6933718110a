{# One row per distinct value, NULL included, of some columns in `rows`, with its count. The text
   columns named in `stacked` are counted in one go, and have the first places. Each of the others,
   in `apart`, is a name, the slot that holds its type, and how many values to return at most. #}
{% from "data/schema/slots.sql" import in_slots %}
WITH labelled AS {{ d.inlined }} ({{ rows }})
{% if stacked %}
SELECT place, {{ in_slots("cell", "text") }}, count(*) AS n
FROM (SELECT {{ d.one_per_row(stacked | map("name") | join, stacked | length) }} FROM labelled) AS cells
GROUP BY place, cell
{% endif %}
{% for name, slot, most in apart %}
{{ "UNION ALL" if stacked or not loop.first else "" }}
SELECT * FROM (
    SELECT {{ stacked | length + loop.index0 }} AS place, {{ in_slots(name | name, slot) }}, count(*) AS n
    FROM labelled
    GROUP BY {{ name | name }}
    LIMIT {{ most }}
) AS levels_{{ loop.index0 }}
{% endfor %}
