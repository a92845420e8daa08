"""Forecasts of whether a later paper will take a question up."""
