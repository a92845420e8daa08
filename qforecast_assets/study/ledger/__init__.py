"""The hash-chained record of a study."""
