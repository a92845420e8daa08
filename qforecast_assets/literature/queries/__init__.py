"""Readable queries, and the papers that match them."""
