"""How the models of uptake are fitted, and how they explain themselves."""
