{# Numbers from 0 to below 1, evenly scattered over the rows in the order of the call block. The first gets 0. #}
{% macro scattered() %}{{ d.double(shuffled(caller())) }} / 4294967296{% endmacro %}
{% macro shuffled(order) %}
(row_number() OVER (ORDER BY {{ order }}) - 1) % 2147483648 * 2654435761 % 4294967296
{% endmacro %}
