{# Removes one `model`'s rows from `table`. #}
{{ d.delete_model(table | name, model | literal) }}
