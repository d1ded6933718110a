{# Counts the `rows` of a partition by node, feature and value, or by bin where `shift` is given.
   `sources` (source, node, sign, and maybe side, width and a scale) says which node of the partition
   adds to or subtracts from which node of the search; `inherited` is the parents' histogram, for those
   found by subtraction. `wanted` (node, feature) limits the features. The `plan` is a CountPlan.
   One row per cell: node, feature, x or pos (NULL for missing values), maybe label, and the sums. #}
{% import "learn/macros/sums.sql" as sums %}
{% import "learn/macros/bins.sql" as bins %}
{% import "learn/macros/work.sql" as work %}
{% set by_bin = shift is not none %}
{% set column = work.b if by_bin else work.x %}
{% set squares = by_bin and not rules.n_classes %}
{% set extras = (["width"] if by_bin else []) + (["term_quantum"] if rules.classes_as_rows else []) %}
{% macro label() %}{% if rules.criterion == "agreement" %}side{% else %}{{ work.label(layout) }}{% endif %}{% endmacro %}
{% macro sources_of_rows() %}JOIN ({{ sources }}) AS sources ON source = {{ work.node(layout) }}{% endmacro %}
{% macro square(t) %}{{ t }} * {{ t }}{{ " / w" if "w" in layout.measures else "" }}{% endmacro %}
{% macro signed(amount) %}{{ "sign * " if inherited else "" }}{{ amount }}{% endmacro %}
{% macro of_cell(amount) %}
node, {% for extra in extras %}{{ extra }}, {% endfor %}{% if rules.classes_as_rows %}{{ label() }} AS label, {% endif %}
{% call(i) sums.each(rules) %}{{ signed(sums.contribution(rules.sums[i], amount(rules.sums[i].measure), label())) }}{% endcall %}
{% endmacro %}
{% macro in_row(measure) %}{{ sums.of_row(layout, measure) }}{% endmacro %}
{% macro in_group(measure) %}{{ measure | name }}{% endmacro %}
{% macro of_row() %}
{{ of_cell(in_row) }}
{%- if squares %}, {{ signed(square(sums.of_row(layout, "t"))) }} AS squares{% endif %}
{% endmacro %}
{% macro carried() %}
node, {% for extra in extras %}{{ extra }}, {% endfor %}{{ "label, " if rules.classes_as_rows else "" }}{{ sums.listed(rules) }}{{ ", squares" if squares else "" }}
{% endmacro %}
{% macro counted() %}
{% if wanted %}
SELECT {{ carried() }}, feature, {{ work.value_of(layout, "feature", features, column) }} AS x
FROM (SELECT work.*, {{ of_row() }} FROM {{ rows }} AS work {{ sources_of_rows() }}) AS work
JOIN ({{ wanted }}) AS wanted USING (node)
{% elif plan.stacked or d.counts_in_one_pass %}
{# One thread scans a short table, but all of them read a CTE. #}
WITH measured AS {{ d.materialised if plan.takes_all else d.inlined }} (
    SELECT {{ of_row() }}, {% if plan.takes_all and d.lists_features %}xs{% else %}{% for feature in features %}{{ column(feature) }}{{ "" if loop.last else ", " }}{% endfor %}{% endif +%}
    FROM {{ rows }} AS work {{ sources_of_rows() }}
)
{% call(feature) d.stack("measured", carried(), features, plan.takes_all) %}
{{ column(feature) if by_bin else d.double(column(feature)) }}
{% endcall %}
{% else %}
{# One GROUP BY per feature, on narrow keys, is several times as fast as one for all. #}
{# Where reading a column means reading the row, a few features share a scan. #}
{% set batch_size, n_sharing = (32, 8) if d.stores_by_row else (14, 1) %}
{% set is_narrow = plan.sifted and plan.last_key - plan.first_key < 256 %}
{% macro grouped(feature) %}{% if by_bin %}{{ bins.stored(feature, shift) }}{% elif feature in plan.whole %}CAST(x{{ feature }} AS INTEGER){% else %}x{{ feature }}{% endif %}{% endmacro %}
{% macro in_range() %}work.k BETWEEN {{ plan.first_key }} AND {{ plan.last_key }}{% endmacro %}
{% if plan.sifted %}
{# Picks the rows once for many features; each reader of a CTE pays for all of its columns. #}
WITH
{% for batch in features | batch(batch_size) %}
sifted{{ loop.index0 }} AS MATERIALIZED (
    SELECT
        {% if is_narrow %}CAST(k - {{ plan.first_key }} AS {{ d.bin_type() }}) AS {% endif %}k
        {%- for measure in rules.measures if sums.of_row(layout, measure) != "1" %}, {{ sums.of_row(layout, measure) }} AS {{ measure | name }}{% endfor %}
        {%- for feature in batch %}, {{ column(feature) }}{% endfor +%}
    FROM {{ rows }} AS work
    {% if plan.has_gaps or "y" in layout.measures %}
    JOIN (
        SELECT DISTINCT source{{ ", centre, span, quantum" if "y" in layout.measures else "" }} FROM ({{ sources }}) AS sources
    ) AS sources ON source = {{ work.node(layout) }}
    {% endif %}
    WHERE {{ in_range() }}
){{ "" if loop.last else "," }}
{% endfor %}
{% endif %}
SELECT
    {{ of_cell(in_group) }}{% if squares %}, {{ signed("squares") }} AS squares{% endif %}, feature, x
FROM (
{% for sharing in features | batch(n_sharing) %}
    {% macro in_each() %}{% if sharing[1:] %}CASE{% for feature in sharing %} WHEN grouping({{ grouped(feature) }}) = 0 THEN {{ caller(feature) }}{% endfor %} END{% else %}{{ caller(sharing[0]) }}{% endif %}{% endmacro %}
    SELECT
        {% call(feature) in_each() %}{{ feature }}{% endcall %} AS feature, {% if is_narrow %}CAST(k AS INTEGER) + {{ plan.first_key }} AS {% endif %}k,
        {% call(feature) in_each() %}{% if by_bin %}CAST({{ grouped(feature) }} AS INTEGER) * {{ 2 ** shift }}{% else %}{{ d.double(grouped(feature)) }}{% endif %}{% endcall %} AS x
        {%- for measure in rules.measures %}, {{ sums.of_group(layout, measure) }} AS {{ measure | name }}{% endfor %}
        {%- if squares %}, sum({{ square("t") }}) AS squares{% endif +%}
    FROM {% if plan.sifted %}sifted{{ loop.index0 * n_sharing // batch_size }} AS work{% else %}{{ rows }} AS work WHERE {{ in_range() }}{% endif +%}
    GROUP BY work.k, {% if sharing[1:] %}GROUPING SETS ({% for feature in sharing %}({{ grouped(feature) }}){{ "" if loop.last else ", " }}{% endfor %}){% else %}{{ grouped(sharing[0]) }}{% endif +%}
    {{ "" if loop.last else "UNION ALL" }}
{% endfor %}
) AS work
{{ sources_of_rows() }}
{% endif %}
{% endmacro %}
{# A bin's position is that of the first stored bin in it. Adding zero turns -0.0 into 0.0. #}
{% macro position(stored_bin) %}({{ stored_bin }} & (256 - width)) * {{ bins.stride }} AS pos{% endmacro %}
{% macro keys() %}node, feature, {{ "label, term_quantum, " if rules.classes_as_rows else "" }}{% endmacro %}
{% macro parts() %}
SELECT {{ keys() }}{% if by_bin %}{{ position("CAST(x AS INTEGER)") }}{% else %}{{ d.double("x") }} + 0 AS x{% endif %}, {{ sums.listed(rules) }}{{ ", squares" if squares else "" }}
FROM ({{ counted() }}) AS counted
{% if inherited %}
UNION ALL
{# Squares are not summed exactly, and a bound needs them to err upwards. #}
SELECT
    {{ d.broadcast("heirs") }} node, feature, {{ position("(pos >> 16)") if by_bin else "x" }}, {{ sums.listed(rules) }}
    {%- if squares %}, squares * {{ 1.000000001 | literal }}{% endif +%}
FROM {{ inherited }} AS parents
JOIN (SELECT DISTINCT node{{ ", width" if by_bin else "" }} FROM ({{ sources }}) AS sources WHERE sign < 0) AS heirs USING (node)
{% endif %}
{% endmacro %}
{% if plan.ungrouped %}
{{ parts() }}
{% else %}
SELECT {{ keys() }}{{ "pos" if by_bin else "x" }}, {{ sums.added(rules) }}{{ ", sum(squares) AS squares" if squares else "" }}
FROM ({{ parts() }}) AS parts
GROUP BY {{ keys() }}{{ "pos" if by_bin else "x" }}
{% if inherited %}
HAVING sum({{ sums.plain_weight(rules, "parts.") }}) > 0
{% endif %}
{% endif %}
