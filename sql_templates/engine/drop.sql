{# Drops a temporary `table`. #}
{{ d.drop_temporary(table) }}
