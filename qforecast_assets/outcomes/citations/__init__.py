"""Who cites a paper, from the papers' references, from a file or from Semantic Scholar."""
