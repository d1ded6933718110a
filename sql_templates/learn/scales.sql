{# One row with the greatest size of each of the `columns` of `rows`, kept above zero. #}
SELECT {% for column in columns %}max(abs({{ column }})) + {{ 1e-300 | literal }} AS {{ column }}_scale{{ "" if loop.last else ", " }}{% endfor +%}
FROM {{ rows }} AS work
