"""Harvesting a field from OpenAlex."""
