{# One row that counts the keys and events of the table `keyed`. #}
SELECT count(*) AS n_keys, {{ d.whole_number("coalesce(sum(n), 0)") }} AS n_events, max(n) AS most_events
FROM {{ keyed }}
