"""Open questions with their attention forecasts, and the papers that have appeared since."""
