"""Which features the histories offer, as chosen from the data."""
