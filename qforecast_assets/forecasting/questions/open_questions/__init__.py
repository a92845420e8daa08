"""The open questions that abstracts state, and the census of them."""
