"""Getting papers into a study, and keeping every version of their text."""
