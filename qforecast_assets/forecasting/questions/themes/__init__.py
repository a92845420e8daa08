"""Named phrases that are emerging or fading in a field, found from its past papers alone."""
