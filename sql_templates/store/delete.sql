{# Removes one `model`'s rows from `table`. #}
DELETE FROM {{ table | name }} WHERE model = {{ model | literal }}
