{# The rows of `table` in the bins that are alive in `marked`, each in the slot of one of the bin's
   `n_finer` parts. It scans once per feature of `squashes` or, `in_one_pass`, once for all with
   their `settings` (feature, place, centre, spread).
   One row per feature and training row (or value, where values repeat): slot, label, x, measures. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/bins.sql" as bins %}
{% macro x(feature) %}x{{ feature }}{% endmacro %}
{% macro address(key, bin) %}CAST({{ key }} AS {{ "BIGINT" if keys.last >= 2 ** 23 else "INTEGER" }}) * 256 + {{ bin }}{% endmacro %}
{% macro stored_bin() %}(pos >> {{ 16 + shift }}) + part{% endmacro %}
{% macro picked_bin() %}(bin >> {{ shift }}){% endmacro %}
{% macro scaled_start() %}((pos >> 16) * {{ n_finer }}){% endmacro %}
WITH
node_keys AS ({{ keys.query }}),
live AS (
    SELECT
        feature, k, {{ address("k", stored_bin()) }} AS address, CAST(label AS SMALLINT) AS label,
        {{ d.double(n_finer) }} / width AS fineness,
        {# Stored bins are rounded to nearest, so their rows start half a bin early. #}
        cell * {{ bins.room(n_finer) }} + {{ n_finer // 2 + 1 }} - {{ d.quotient(scaled_start(), "width") }} AS origin
    FROM {{ d.few_rows(marked) }} AS marked
    JOIN node_keys ON node_keys.node = marked.node
    JOIN (VALUES {% for part in range(32) %}({{ part }}){{ "" if loop.last else ", " }}{% endfor %}) AS parts (part) ON part < (width >> {{ shift }})
    WHERE alive
)
{% if in_one_pass or d.counts_in_one_pass or (d.stores_by_row and squashes | length > 4) %}
{% set measures = p.measures if measured else [] %}
, settings AS ({{ settings }}),
wanted AS (SELECT DISTINCT k, place, live.feature FROM live JOIN settings ON settings.feature = live.feature)
{# A short table is scanned by one thread, so the threads share the features instead. #}
{% set batch_size = squashes | length if d.counts_in_one_pass or d.stores_by_row else 64 %}
{% for batch in squashes | batch(batch_size) %}
{% set first = loop.index0 * batch_size %}
{% macro place() %}place - {{ first }}{% endmacro %}
SELECT {{ d.broadcast("live") }}
    origin + CAST(fineness * {{ bins.squashed("x", "centre", "spread", "127 * spread") }} AS INTEGER) AS slot,
    label, x{% for measure in measures %}, {{ measure | name }}{% endfor +%}
FROM (
    SELECT {{ d.broadcast("wanted") }}
        feature, listed.k, {% for measure in measures %}{{ measure | name }}, {% endfor +%}
        {{ d.item("bins", place()) }} AS bin, {{ d.double(d.item("xs", place())) }} AS x
    FROM (
        SELECT
            k, {% if measured %}{{ sums.row_measures(p, table) }},{% endif +%}
            {% call d.array() %}{% for feature, _ in batch %}b{{ feature }}{{ "" if loop.last else ", " }}{% endfor %}{% endcall %} AS bins,
            {% call d.array() %}{% for feature, _ in batch %}x{{ feature }}{{ "" if loop.last else ", " }}{% endfor %}{% endcall %} AS xs
        FROM {{ table.rows }} AS work
        WHERE k BETWEEN {{ keys.first }} AND {{ keys.last }}
        {{ d.kept_below_joins() }}
    ) AS listed
    JOIN wanted ON wanted.k = listed.k AND place BETWEEN {{ first }} AND {{ first + batch_size - 1 }}
    {# Or PostgreSQL may pair each row with all the live bins of its node. #}
    {{ d.computed_once() }}
) AS picked
JOIN live ON live.feature = picked.feature AND live.address = {{ address("picked.k", picked_bin()) }}
    AND live.feature BETWEEN {{ batch[0][0] }} AND {{ batch[-1][0] }}
JOIN settings ON settings.feature = live.feature
{{ "UNION ALL" if not loop.last else "" }}
{% endfor %}
{% else %}
{% for feature, squash in squashes %}
SELECT
    origin + CAST(fineness * {{ bins.position(x(feature), squash) }} AS INTEGER) AS slot,
    label, {{ x(feature) }} AS x{{ "," if measured else "" }}
{% if measured %}
    {{ sums.group_measures(p, table) if squash.repeats else sums.row_measures(p, table) }}
{% endif %}
FROM {{ table.rows }} AS work
JOIN live ON live.feature = {{ feature }} AND live.address = {{ address("work.k", bins.stored(feature, shift)) }}
{% if squash.repeats %}
GROUP BY origin, fineness, label, {{ x(feature) }}
{% endif %}
{{ "UNION ALL" if not loop.last else "" }}
{% endfor %}
{% endif %}
