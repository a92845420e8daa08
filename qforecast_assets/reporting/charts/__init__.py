"""The charts of the UI and the report."""
