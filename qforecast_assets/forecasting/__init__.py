"""The parts of any forecast: questions, what a feature and a model are, and what a seal proves."""
