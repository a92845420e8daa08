"""Polite, patient HTTP."""
