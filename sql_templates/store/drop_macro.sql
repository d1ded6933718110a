{# DuckDB only. Removes the table `macro` that scores with a model. #}
DROP MACRO TABLE IF EXISTS {{ macro | name }}
