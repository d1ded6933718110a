{# The columns `names` of the rows of `rows`. #}
SELECT {{ names | map("name") | join }}
FROM ({{ rows }}) AS source
