"""The parts of a scorecard: round edges, steps, their choice and fit, and the trees they make."""
