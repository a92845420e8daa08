"""Whether the skill survives other labels, other wording, another embedder and human judgment."""
