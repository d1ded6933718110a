"""Growing, pruning and editing trees. The rows stay in the engine throughout."""
