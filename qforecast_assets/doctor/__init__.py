"""`doctor`: one small request to each service that a study uses."""
