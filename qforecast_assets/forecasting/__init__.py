"""From a past window to a seal: questions, features, training, predictions, seal."""
