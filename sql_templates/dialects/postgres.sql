{# Where postgres differs from default.sql. #}
