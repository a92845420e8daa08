"""What later papers did with each sealed question."""
