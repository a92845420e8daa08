"""Subfields, and the windows of papers before and after a cutoff."""
