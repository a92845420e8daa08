"""Terms, TF-IDF and LaTeX: what several stages need to know about text."""
