{# One row: how many of `rows` have no time v0. #}
SELECT count(*) - count(v0) AS untimed
FROM ({{ rows }}) AS source
