{# The `rows` in the bins that are alive in `marked`, each in the slot of one of its bin's `n_finer`
   parts. `sources` is as in count.sql. It scans once per feature of `binnings` or, `in_one_pass`, once
   for all, with their centre and spread from `features`.
   One row per feature and training row: slot, x, and its class and measures, where it has them. #}
{% import "learn/macros/sums.sql" as sums %}
{% import "learn/macros/bins.sql" as bins %}
{% import "learn/macros/work.sql" as work %}
{# Listing a live bin once per class spares every scan a division. #}
{% set n_keys = 1 if in_one_pass or layout.n_labels > 16 else layout.n_labels %}
{% macro address(bin) %}CAST({{ "work.k" if n_keys > 1 else work.node(layout) }} AS {{ address_type() }}) * 256 + {{ bin }}{% endmacro %}
{% macro address_type() %}{{ "BIGINT" if (last_node + 1) * n_keys > 2 ** 23 else "INTEGER" }}{% endmacro %}
{% macro scaled_start() %}((pos >> 16) * {{ n_finer }}){% endmacro %}
{% macro of_row() %}
{% if rules.criterion == "agreement" %}, side AS label{% elif rules.n_classes %}, CAST({{ work.label(layout) }} AS SMALLINT) AS label{% endif %}
{% for measure in rules.measures if sums.of_row(layout, measure) != "1" %}, {{ sums.of_row(layout, measure) }} AS {{ measure | name }}{% endfor %}
{% endmacro %}
WITH
live AS (
    SELECT
        sources.*, feature, (CAST(source AS {{ address_type() }}) * {{ n_keys }} + key_part) * 256 + (pos >> {{ 16 + shift }}) + part AS address,
        {{ d.double(n_finer) }} / width AS fineness,
        {# Stored bins are rounded to nearest, so their rows start half a bin early. #}
        cell * {{ bins.room(n_finer) }} + {{ n_finer // 2 + 1 }} - {{ d.quotient(scaled_start(), "width") }} AS origin
    FROM {{ marked }} AS marked
    JOIN (
        SELECT *, {{ d.numbers_below(["width >> ", shift] | join("")) }} AS part
        FROM (SELECT *, {{ d.numbers_below(n_keys) if n_keys > 1 else 0 }} AS key_part FROM ({{ sources }}) AS sources) AS sources
    ) AS sources ON sources.node = marked.node
    WHERE alive
)
{% if in_one_pass %}
{% set live_features = binnings | map("first") | list %}
SELECT {{ d.broadcast("live") }}
    origin + CAST(fineness * {{ bins.position("x", "bin_centre", "bin_spread", "127 * bin_spread") }} AS INTEGER) AS slot, x{{ of_row() }}
FROM (
    SELECT {{ d.broadcast("wanted") }}
        feature, k, {% for measure in layout.measures %}{{ measure | name }}, {% endfor %}bin_centre, bin_spread,
        {{ work.value_of(layout, "feature", live_features, work.b) }} AS bin,
        {{ d.double(work.value_of(layout, "feature", live_features)) }} AS x
    FROM {{ rows }} AS work
    JOIN (
        SELECT DISTINCT source, feature, bin_centre, bin_spread FROM live JOIN {{ features }} AS features USING (feature)
    ) AS wanted ON source = {{ work.node(layout) }}
    {# Or PostgreSQL may pair each row with all the live bins of its node. #}
    {{ d.computed_once() }}
) AS work
JOIN live ON live.feature = work.feature AND address = {{ address(["(bin >> ", shift, ")"] | join("")) }}
{% else %}
{% for feature, binning in binnings %}
SELECT origin + CAST(fineness * {{ bins.position_under(work.x(feature), binning) }} AS INTEGER) AS slot, x{{ feature }} AS x{{ of_row() }}
FROM {{ rows }} AS work
JOIN live ON feature = {{ feature }} AND address = {{ address(bins.stored(feature, shift)) }}
{{ "" if loop.last else "UNION ALL" }}
{% endfor %}
{% endif %}
