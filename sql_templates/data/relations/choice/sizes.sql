{# One row for each of the numeric columns at these `places` of the `sample`: the size of its smaller values
   apart from 0, and how many of them are not whole. #}
SELECT
    feature AS place,
    percentile_disc(0.25) WITHIN GROUP (ORDER BY abs(x) ASC) AS small,
    count(CASE WHEN x <> {{ d.rounded_down("x") }} THEN 1 END) AS fractions
FROM ({% call(place) d.stack(sample, "", places) %}v{{ place }}{% endcall %}) AS cells
WHERE x <> 0
GROUP BY feature
