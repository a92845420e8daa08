"""One feature, or one group of them, a file."""
