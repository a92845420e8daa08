"""One kind of outcome a file."""
