{# DuckDB only. The rows that the macro of a model of related tables scores, numbered, as joins reorder them. #}
(SELECT sqltree_row AS sqltree_inputs, {{ d.row_id() }} AS sqltree_place, * FROM sqltree__rows AS sqltree_row)
