{# Every row and column of the stored `table`. #}
SELECT * FROM {{ table | name }}
