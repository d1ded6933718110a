"""Finding the best splits of many nodes at once."""
