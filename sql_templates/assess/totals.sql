{# The aggregates that every summary of `weighted.sql` rows starts with. #}
{% macro totals() %}
sum(n) AS n,
sum(n * unit_weight) AS weight,
count(*) FILTER (WHERE n IS NULL OR n < 0) AS bad_frequency,
count(*) FILTER (WHERE unit_weight IS NULL OR unit_weight < 0) AS bad_weight
{% endmacro %}
