"""The hash-chained record of a study, and its verification."""
