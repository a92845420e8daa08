"""arXiv's metadata: the bulk snapshot, OAI-PMH, and old versions from the Atom API."""
