"""What can be forecast about a question. Each folder is one target, and the files are what they all share."""
