"""The census: the open problems that the papers of a field share."""
