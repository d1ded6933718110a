{# The `rows`, with the feature of `test` replaced by the branch that it leads to. #}
SELECT
    {{ "t, " if layout.is_regression else "" }}{{ "w, " if layout.has_w else "" }}{{ "n, " if layout.has_n else "" }}k,
{% if test.threshold is none %}
    CASE WHEN x{{ test.feature }} IN ({{ test.groups[0] | join }}) THEN 0 WHEN x{{ test.feature }} IS NOT NULL THEN 1 END
{% else %}
    CASE x{{ test.feature }} <= {{ test.threshold | literal }} WHEN TRUE THEN 0 WHEN FALSE THEN 1 END
{% endif %}
    AS x{{ test.feature }}
FROM {{ rows }} AS work
