"""Which records are of one paper, and since when that could be known."""
