{# DuckDB. One row, which stays the same from statement to statement only inside a transaction. #}
SELECT txid_current() AS id
