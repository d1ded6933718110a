{# Where spark differs from default.sql. #}
