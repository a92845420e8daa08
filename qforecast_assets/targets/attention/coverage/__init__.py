"""Rule 12: a change in what the corpus covers is not a change in the field."""
