"""How directly a paper speaks to a question."""
