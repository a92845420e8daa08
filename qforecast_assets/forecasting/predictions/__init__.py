"""The models, and their probabilities."""
