"""Freezing a forecast before its labels exist (rules 3 and 4)."""
