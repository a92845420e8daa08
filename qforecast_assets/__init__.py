"""Sealed, leak-free forecasts of which research questions a field will take up."""
