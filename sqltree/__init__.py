"""Exact decision trees, grown in SQL where the data lives."""
