"""Scoring any question on demand, with its reasons. Nothing here is sealed."""
