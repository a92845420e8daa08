"""The assets. Each is a few lines that call a stage."""
