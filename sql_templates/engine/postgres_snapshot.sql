{# PostgreSQL. The transaction's later statements all see the database as the first one does. #}
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ
