"""Pages for people: the report, its charts and the raters' packet."""
