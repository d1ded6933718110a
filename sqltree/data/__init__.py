"""From a user's source to typed rows in an engine."""
