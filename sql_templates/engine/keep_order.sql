{# DuckDB. Whether this connection alone is to `keep` rows in order; for none, as its database does. #}
{% if keep is none %}
RESET SESSION preserve_insertion_order
{% else %}
SET SESSION preserve_insertion_order = {{ keep | literal }}
{% endif %}
