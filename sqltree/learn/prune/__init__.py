"""Cutting a grown tree back, and smoothing what it predicts."""
