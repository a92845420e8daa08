"""Texts as unit vectors, each computed once."""
