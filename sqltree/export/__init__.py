"""A tree in other forms: text, rules, SQL, source code, tables and pictures."""
