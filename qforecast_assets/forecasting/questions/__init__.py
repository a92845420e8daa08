"""Drawing questions from a past window."""
