{# Keeps the rows of `query` in the temporary `table`. #}
{{ d.create_temporary(table) }} AS
{{ query }}
