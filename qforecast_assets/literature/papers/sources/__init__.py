"""One source of papers a file."""
