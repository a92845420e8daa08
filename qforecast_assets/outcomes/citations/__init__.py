"""Who cites a paper, from a file or from Semantic Scholar."""
