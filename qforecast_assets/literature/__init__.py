"""The papers: where they come from, their windows, their vectors, and searching them."""
