"""What a study should do, and whether it is worth doing. Nothing here starts a run."""
