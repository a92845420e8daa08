"""Freezing a forecast before its labels exist, and checking that it has not changed (rules 3 and 4)."""
