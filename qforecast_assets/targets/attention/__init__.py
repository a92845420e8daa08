"""Forecasts of whether a field will turn towards a question."""
