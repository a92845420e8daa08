"""Drawing questions from a past window, and importing other people's."""
