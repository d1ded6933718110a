{# The candidates in `rough` whose (node, feature) is not in `sorted`. #}
SELECT *
FROM {{ rough }} AS rough
WHERE NOT EXISTS (SELECT 1 FROM ({{ sorted }}) AS sorted WHERE sorted.node = rough.node AND sorted.feature = rough.feature)
