{# Creates from `query` a table or a `view`, which must be new, and whose name has `parts`. #}
CREATE {{ "VIEW" if view else "TABLE" }} {{ parts | join(".") }} AS
{{ query }}
