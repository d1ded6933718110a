{# One row about the encoded `rows` (see work/encode.sql): how many there are, of how many classes, and
   whether any of their features is missing. #}
SELECT
    {{ "sum(n)" if data.has_frequency else "count(*)" }} AS n,
    count(DISTINCT label) AS n_classes,
    bool_or({% for _ in data.features %}x{{ loop.index0 }} IS NULL{{ "" if loop.last else " OR " }}{% endfor %}) AS has_missing
FROM ({{ rows }})
