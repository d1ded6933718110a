"""Databases that run SQL. They know nothing of trees."""
