{# One row per event of a `table` that some subject of the `query` can see (steps.py): its keys as k0, k1, ...,
   its `moment`, the `latest` cut-off of its key, and its `cells` as v0, v1, ... #}
{% from "data/relations/history.sql" import cutoffs, visible %}
WITH
{% for step in query.steps %}
{{ step.name }} AS (
{{ step.query }}
),
{% endfor %}
seen_until AS ({{ cutoffs(query.subjects, table.keys, own_keys, query.cutoffs[table.link]) }})
SELECT
    {% for key in table.keys %}e.{{ key }} AS k{{ loop.index0 }}, {% endfor +%}
    {% for cell in cells %}e.{{ cell }} AS v{{ loop.index0 }}, {% endfor +%}
    {{ d.double("e.moment") }} AS moment,
    {{ d.double("c.latest") }} AS latest
{{ visible(table.rows, "seen_until", table.keys) }}
