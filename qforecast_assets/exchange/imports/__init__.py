"""Other people's questions, labels and forecasts."""
