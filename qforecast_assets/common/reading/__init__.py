"""The one place that reads the files users bring."""
