"""How good the forecasts were: metrics, validity checks and hypotheses."""
