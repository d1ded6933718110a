{# DuckDB only, for a student to read and run. One row per feature with its best split, or per
   candidate if `every`, in the columns of textbook/table.py. `reading` says where the rows are (see
   rows.sql), and `shape` which kinds of feature there are, so that only the steps they need are
   written. Features and classes are rows, so the text does not grow with them. textbook/layout.py
   may join lines, first those indented by four. NULLs sort last, as is DuckDB's default. #}
{% import "learn/textbook/rows.sql" as rows with context %}
{% import "learn/textbook/branches.sql" as branches with context %}
{% import "learn/textbook/scores.sql" as scores with context %}
WITH node AS (  -- The rows to split.{{ " In Python: frame = your_frame; duckdb.sql(query)" if reading.origin.kind == "frame" else "" }}
  SELECT {{ rows.columns() }}
  {{ rows.picked(class_factors | selectattr(1, "eq", 0) | map(attribute=0) | list) }}
), counts AS (  -- {{ "Count each class" if rules.n_classes else "Add up the target" }} at each value of each feature.
  {{ rows.counts() }}
{% if shape.ordered %}
), cuts AS (  -- Running sums say what lies on each side of each threshold.
  {{ branches.cuts() }}
{% endif %}
{% if shape.groups_levels %}
), levels AS (  -- {{ branches.about_levels() }}
  {{ branches.levels() }}
), groupings AS (  -- Each way to part them in two. `members` go left.
  {{ branches.groupings() }}
{% endif %}
), branches AS (  -- The node itself, then the branches of each candidate split.
  {{ branches.branches() }}
{% if rules.n_classes %}
), impurities AS (  -- How mixed each branch is, from the share p of each class in it.
  {{ scores.impurities() }}
{% else %}
), means AS (  -- A branch predicts its mean.
  {{ scores.means() }}
{% endif %}
), candidates AS (  -- Weigh each branch b by its share of the parent.
  {{ scores.candidates() }}
{% if rules.by_ratio %}
), winner AS (  -- The best gain ratio, among the features with at least the average gain.
  {{ scores.winner() }}
{% endif %}
)
{{ scores.table() }};
