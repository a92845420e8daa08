"""What runs when. No other package imports Dagster."""
