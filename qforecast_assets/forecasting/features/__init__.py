"""What is known about a question at its cutoff. A question's features never depend on other questions."""
