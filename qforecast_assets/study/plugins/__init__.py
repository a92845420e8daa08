"""Code that a study names in its settings. It runs only when its work is needed."""
