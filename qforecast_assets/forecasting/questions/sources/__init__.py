"""One source of questions a file."""
