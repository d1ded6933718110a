{# One row if any of `rows` has a time v0, which with `is_timed` must be a timestamp past midnight. #}
SELECT 1 AS present
FROM ({{ rows }}) AS source
WHERE {% if is_timed %}v0 <> floor(v0 / 86400000000) * 86400000000{% else %}v0 IS NOT NULL{% endif +%}
LIMIT 1
