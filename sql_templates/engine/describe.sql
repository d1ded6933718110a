{# One row per column of `query`. #}
DESCRIBE {{ query }}
