"""Two or three pages on a field or a topic, for someone to edit and hand on."""
