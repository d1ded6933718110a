{# One row per table or view named sqltree..., in the current schema: "tableName". #}
{{ d.list_tables("sqltree") }}
