"""Training sets: the outcomes that were already known at a cutoff (rule 2)."""
