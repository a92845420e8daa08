"""Hypotheses entered in the ledger before their evidence exists, and their verdicts."""
