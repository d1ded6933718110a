{# Counts the rows of `table` by node, feature and value, or by bin where `shift` is given.
   `keys` (k, node, label, sign, width) says which node each key adds to or subtracts from; `inherited` is
   the parents' histogram, for the nodes that are found by subtraction. Values that seldom repeat are
   left `ungrouped`. `is_minority` says that most rows are not wanted.
   One row per cell: node, feature, pos (NULL for missing values), x if by value, and the sums. #}
{% import "macros/sums.sql" as sums %}
{% import "macros/bins.sql" as bins %}
{% macro value(feature) %}{% if shift is none %}x{{ feature }}{% else %}b{{ feature }}{% endif %}{% endmacro %}
{% set width = "" if shift is none else "width, " %}
WITH
node_keys AS ({{ keys.query }}),
{% if stacked or d.counts_in_one_pass %}
chosen AS (
    SELECT
        node, label, sign, {{ width }}{{ sums.row_measures(p, table) }},
        {% for feature in features %}{{ value(feature) }}{{ ", " if not loop.last else "" }}{% endfor +%}
    FROM {{ table.rows }} AS work
    JOIN node_keys ON node_keys.k = work.k
    {# Without these constants, Spark's compiled code serves every level. #}
    {% if not d.counts_in_one_pass %}
    WHERE work.k BETWEEN {{ keys.first }} AND {{ keys.last }}
    {% endif %}
),
counted AS (
    {% call(feature) d.stack("chosen", ["node", "label", "sign", sums.measures(p)] + ([] if shift is none else ["width"]), features) %}
    {{ d.double(value(feature)) if shift is none else value(feature) }}
    {% endcall +%}
),
{% else %}
{% set batch_size = 32 if d.stores_by_row else 14 %}
{% set sifted = shift is not none and features | length > 2 and (is_minority or d.stores_by_row or features | length > 100) %}
{% if sifted %}
{# Picks the rows once for many features; each reader of a CTE pays for all of its columns. #}
{% macro key() %}{% if keys.last - keys.first < 256 %}CAST(k - {{ keys.first }} AS {{ d.bin_type() }}){% else %}k{% endif %}{% endmacro %}
{% for batch in features | batch(batch_size) %}
sifted{{ loop.index0 }} AS MATERIALIZED (
    SELECT
        {{ key() }} AS k, {% for feature in batch %}{{ value(feature) }}{{ ", " if not loop.last else "" }}{% endfor +%}
        {{ ", w" if table.weighted else "" }}{{ ", n" if table.counted else "" }}{{ "" if p.n_classes else ", t" }}
    FROM {{ table.rows }} AS work
    WHERE k BETWEEN {{ keys.first }} AND {{ keys.last }}{% if keys.has_gaps %} AND k IN (SELECT k FROM node_keys){% endif +%}
),
{% endfor %}
{% endif %}
by_key AS (
    {% for feature in features %}
    {% set grouped = value(feature) if shift is none else bins.stored(feature, shift) %}
    SELECT {{ feature }} AS feature, k, {{ d.double(grouped) if shift is none else grouped }} AS x, {{ sums.group_measures(p, table) }}
    FROM {% if sifted %}sifted{{ loop.index0 // batch_size }}{% else %}{{ table.rows }} AS work WHERE k BETWEEN {{ keys.first }} AND {{ keys.last }}{% endif +%}
    GROUP BY k, {{ grouped }}
    {{ "UNION ALL" if not loop.last else "" }}
    {% endfor %}
),
counted AS (
    SELECT node, label, sign, {{ width }}{{ sums.measures(p) }}, feature, x
    FROM by_key
    JOIN node_keys ON node_keys.k{% if sifted and keys.last - keys.first < 256 %} - {{ keys.first }}{% endif %} = by_key.k
),
{% endif %}
{% if shift is none and ungrouped %}
summed AS (
    SELECT
        node, feature, CASE WHEN x IS NOT NULL THEN 0 END AS pos, x + 0 AS x,
        {% call(i) sums.each(p) %}{{ sums.contribution(p.sums[i]) }}{% endcall +%}
    FROM counted
)
SELECT * FROM summed
{% elif shift is none %}
summed AS (
    {# Adding zero turns -0.0 into 0.0. #}
    SELECT node, feature, CASE WHEN x IS NOT NULL THEN 0 END AS pos, x + 0 AS x, {{ sums.gathered(p) }}
    FROM counted
    GROUP BY node, feature, x
)
SELECT * FROM summed
{% else %}
{# A bin's position is that of the first stored bin in it. #}
{% macro position(stored_bin) %}({{ stored_bin }} & (256 - width)) * {{ bins.stride }}{% endmacro %}
{% macro counted_bin() %}(CAST(x AS INTEGER){% if not (stacked or d.counts_in_one_pass) %} * {{ 2 ** shift }}{% endif %}){% endmacro %}
parts AS (
    SELECT
        node, feature, {{ position(counted_bin()) }} AS pos,
        {% call(i) sums.each(p) %}sign * {{ sums.contribution(p.sums[i]) }}{% endcall +%}
    FROM counted
{% if inherited %}
    UNION ALL
    SELECT {{ d.broadcast("heirs") }} parents.node, feature, {{ position("(pos >> 16)") }},
    {# Squares are not summed exactly, and a bound needs them to err upwards. #}
    {% call(i) sums.each(p) %}s{{ i }}{% if p.sums[i].measure == "q" %} * {{ 1.000000001 | literal }}{% endif %}{% endcall +%}
    FROM {{ inherited.table }} AS parents
    JOIN (SELECT DISTINCT node, width FROM {{ d.few_rows("node_keys") }} AS node_keys WHERE sign < 0) AS heirs ON heirs.node = parents.node
{% endif %}
),
summed AS (
    SELECT node, feature, pos, {% call(i) sums.each(p) %}sum(s{{ i }}){% endcall +%}
    FROM parts
    GROUP BY node, feature, pos
)
SELECT * FROM summed{% if inherited %} WHERE {{ sums.plain_weight(p, "") }} > 0{% endif +%}
{% endif %}
