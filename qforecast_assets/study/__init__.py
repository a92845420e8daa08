"""A study's folder: its settings, field, ledger and tables."""
