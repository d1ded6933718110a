{# Where sqlite differs from default.sql. #}
