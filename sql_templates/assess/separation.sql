{# AUC and KS of the table `outcomes`: one row per class in `codes`, against the rest. Each class
   must have rows both in it and outside it. A tied pair counts as half right. #}
{% from "assess/ranked.sql" import ranked %}
WITH {{ ranked(outcomes, codes, n_classes) }}
SELECT
    code,
    sum(misses / all_misses * (hits_so_far - hits / 2) / all_hits) AS auc,
    max(abs(hits_so_far / all_hits - misses_so_far / all_misses)) AS ks
FROM ranked
GROUP BY code
ORDER BY code
