"""How well a model does on data: metrics, checks of its leaves, drift and comparison."""
