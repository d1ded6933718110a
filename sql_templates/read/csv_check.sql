{# DuckDB. One row: whether `rows`, with a text column for each of `names`, has an empty row, a
   repeated header or a lone row of `totals`. Reading every cell brings out any malformed line. #}
SELECT
{% for name in names %}
    count(c{{ loop.index0 }}) AS present_{{ loop.index0 }},
{% endfor %}
    bool_or(
        CASE WHEN coalesce(trim(c0), '') = ''
            THEN trim(concat({% for name in names %}c{{ loop.index0 }}, {% endfor %}'')) = ''
            ELSE {% for name in names[:2] %}trim(c{{ loop.index0 }}) = {{ name | literal }} AND {% endfor %}TRUE
        END
    ) OR count(*) FILTER (lower(trim(c0)) IN ({{ totals | map("literal") | join }})) = 1 AS untidy
FROM ({{ rows }})
