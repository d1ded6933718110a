"""Related tables as one dataset: subjects, with what they look up and the sums of their pasts."""
