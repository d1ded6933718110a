{# What a `Lookup` has for a sample's row. #}
{% macro looked_up(layout, lookup, type) %}
{{ d.element(lookup.entries, type, place(layout, lookup.feature)) }}
{% endmacro %}

{% macro place(layout, feature) %}
{% import layout.template ~ ".sql" as stored %}
slot * {{ layout.n_bins[feature] + 1 }} + {{ stored.held(feature) }} - {{ layout.first_code(feature) }}
{% endmacro %}
