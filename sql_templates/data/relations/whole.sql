{# A count as a whole number. #}
{{ d.whole_number(value) }}
