{# One row per slot and pair of bands: the Hessian `h` of the sample's `rows` that are learnt from and are in
   both. The `lookups` give a row's bands, with -1 for one that is not counted. All rows are in band 0. #}
{% from "learn/scorecard/lookup.sql" import looked_up %}
{% macro bands() %}
{% call d.array_of() %}0{% for lookup in lookups %}, {{ looked_up(layout, lookup, "INTEGER") }}{% endfor %}{% endcall %}
{% endmacro %}
SELECT slot, one, other, sum(h) AS h
FROM (
    SELECT slot, h, one, {{ d.each_of("bands") }} AS other
    FROM (
        SELECT slot, h, bands, {{ d.each_of("bands") }} AS one
        FROM (
            SELECT slot, {{ hessian }} AS h, {{ d.first_steps(bands(), lookups | length + 1) }} AS bands
            FROM {{ rows }} AS sample
            WHERE NOT held
            {{ d.computed_once() }}
        ) AS banded
    ) AS singles
) AS pairs
WHERE one <= other
GROUP BY slot, one, other
