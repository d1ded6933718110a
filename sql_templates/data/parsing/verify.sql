{# One row that tells, for each of `cells`, whether all of `relation` keeps to its spelling: with no
   two-digit year past the day `far`, and if it `keeps_codes`, no leading zero. It has the first
   and last of the cells that hold no value. It streams, where the survey holds every distinct value. #}
{% import "data/parsing/spellings.sql" as read %}
WITH cleaned AS (
    SELECT
    {% for cell in cells %}
        {{ read.trimmed(d.text(cell.input)) }} AS raw_{{ loop.index0 }},
        {{ read.cleaned(cell.input, cell.missing) }} AS text_{{ loop.index0 }}{{ "" if loop.last else "," }}
    {% endfor %}
    FROM ({{ relation }}) AS source
),
parsed AS (
    SELECT
        *,
    {% for cell in cells %}
        {{ read.amount(("text_" ~ loop.index0) | name, cell.spelling) }}
            AS amount_{{ loop.index0 }}{{ "" if loop.last else "," }}
    {% endfor %}
    FROM cleaned
    {{ d.computed_once() }}
)
SELECT
{% for cell in cells %}
    {% set text = ("text_" ~ loop.index0) | name %}
    {% set amount = ("amount_" ~ loop.index0) | name %}
    bool_or(CASE
        WHEN {{ amount }} IS NULL THEN NOT {{ read.is_marker(text, markers) }}
        {% if cell.spelling.family == "date" %}
        WHEN {{ read.is_far_ahead(text, amount, far) }} THEN TRUE
        {% elif cell.spelling.family == "number" and keeps_codes %}
        WHEN {{ read.is_code(text) }} THEN TRUE
        {% endif %}
    END) AS differs_{{ loop.index0 }},
    {% set gap = ("raw_" ~ loop.index0) | name %}
    min({{ gap }}) FILTER (WHERE {{ amount }} IS NULL AND {{ gap }} <> '') AS first_gap_{{ loop.index0 }},
    max({{ gap }}) FILTER (WHERE {{ amount }} IS NULL AND {{ gap }} <> '') AS last_gap_{{ loop.index0 }},
    bool_or({{ read.is_fractional(amount) }}) AS fractional_{{ loop.index0 }},
    bool_or({{ read.is_long(text, amount) }}) AS long_{{ loop.index0 }}{{ "" if loop.last else "," }}
{% endfor %}
FROM parsed
