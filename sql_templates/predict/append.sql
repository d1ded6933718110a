{# DuckDB only. Adds the `rows` of one table to another `table`, in that one's types. #}
INSERT INTO {{ table }} SELECT * FROM {{ rows }}
