"""What lets a stranger check a result without trusting its author."""
