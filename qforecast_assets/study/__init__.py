"""A study: its folder, settings, field and cohorts."""
