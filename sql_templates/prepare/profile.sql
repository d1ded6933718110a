{# One row: the size of the work table `rows`, its last part, and whether any feature is missing. #}
SELECT
    count(*) AS n_rows,
    {{ "max(part)" if layout.has_parts else 0 }} AS last_part,
    least(count(*), count(*){% for feature in layout.features %}, count(x{{ feature }}){% endfor %}) < count(*) AS has_missing
FROM {{ rows }} AS work
