{# How the reader of data/parsing/ applies to a user's `column` whose type is not known, for exported.py.
   Only some dialects can ask for the type: on the others, `d.is_text` is empty, and a cast of odd text
   fails. Text that is no number is missing or an error, never a number. #}
{% import "data/parsing/cells.sql" as cells %}
{% import "data/parsing/spellings.sql" as spellings %}
{% from "data/parsing/typed.sql" import unless %}
{% from "predict/expressions.sql" import short_case %}

{% macro measure(column, form, spelling, is_plain) %}
{% set read = d["exported_" ~ form] %}
{% set is_text, text = d.is_text(column), d.text(column) %}
{% set is_iso = is_typed_or_iso(is_text, text) %}
{% if spelling and spelling.family == "number" and is_text %}
CASE WHEN NOT ({{ is_text }}) THEN {{ read(column) }}
    {{- " " }}WHEN {{ d.is_misgrouped(text, "." if spelling.decimal == "," else ",") }}
    {{- " " }}THEN {{ refused(d.double, text) }}
    {{- " " }}WHEN {{ d.has_digit(column) }} THEN {{ spellings.signed_number(text, spelling, d.checked_double) }} END
{% elif spelling and d.parses_any_spelling %}
{% set moment = spellings.parsed(spellings.trimmed(text), spelling) %}
{% set spelled = d.moment("date", moment) if form == "date" else d.microseconds_of(moment) %}
coalesce(CASE WHEN {{ is_text }} THEN {{ spelled }} END, CASE WHEN {{ is_iso }} THEN {{ read(column) }} END)
{% elif spelling and is_text %}
CASE WHEN {{ is_iso }} THEN {{ read(column) }} WHEN {{ d.has_digit(column) }} THEN {{ refused(read, text) }} END
{% elif d.guards_casts and form not in ("number", "boolean") and not (is_plain and is_text) %}
CASE WHEN {% if is_text %}NOT ({{ is_text }}) OR {% endif %}{{ d.has_digit(column) }} THEN {{ read(column) }} END
{% else %}
{{ read(column) }}
{% endif %}
{% endmacro %}

{% macro is_typed_or_iso(is_text, text) %}NOT ({{ is_text }}) OR {{ text }} LIKE '____-__-__%'{% endmacro %}
{# For text that a cast would misread: an error that quotes it, or else missing. #}
{% macro refused(read, text) %}{{ read(unreadable(text)) if d.casts_fail else "NULL" }}{% endmacro %}
{% macro unreadable(text) %}concat('spelled otherwise: ', {{ text }}){% endmacro %}

{# A category that the model holds as text, whose cells were `trimmed` if they came from a file. #}
{% macro category(column, trimmed, aliases) %}
{% set text = spellings.trimmed(d.exact_text(column)) if trimmed else d.exact_text(column) %}
{% set number, is_text = d.number_of(column, text), d.is_text(column) %}
{% set rest = cells.digits_if_whole(number, "9e15", text) if aliases.other_whole_numbers else text %}
{% set respelled = by_text(text, aliases.texts, cells.respelled(number, aliases.numbers, rest)) %}
{% if respelled == text or not aliases.only_if_typed %}{{ d.exactly(respelled) }}
{% else %}{{ d.exactly(short_case([(is_text, text)], respelled) if is_text else text) }}
{% endif %}
{% endmacro %}

{% macro by_text(text, pairs, otherwise) %}
{% for others, level in pairs %}{{ "CASE " if loop.first else "" }}WHEN lower({{ text }})
    {{- " " }}IN ({{ others | map("literal") | join }}) THEN {{ level | literal }} {% endfor %}
{% if pairs %}ELSE {{ otherwise }} END{% else %}{{ otherwise }}{% endif %}
{% endmacro %}

{# For related tables, whose cells are joined and summed up, and not only compared with constants. #}
{% macro of(table, column) %}{{ table }}.{{ column }}{% endmacro %}
{% macro unless_blank(text, markers) %}{{ unless(text, ["''"] + markers | map("literal") | list) }}{% endmacro %}
{% macro days(date) %}{{ d.exported_days(date) }}{% endmacro %}
{% macro microseconds(moment) %}
{{ moment if d.counts_microseconds else d.exported_microseconds(moment) }}
{% endmacro %}
{% macro by_name(expression) %}
/* Takes the features of related tables as columns, by name. to_sql(table=...) works them out. */
{{ expression }}
{% endmacro %}
