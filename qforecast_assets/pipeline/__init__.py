"""Dagster wiring. No other package imports Dagster."""
