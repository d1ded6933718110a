{# PostgreSQL. Tells the planner about the rows of `table`. #}
ANALYZE {{ table }}
