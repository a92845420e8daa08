"""The published study's tables and figure, from a file of scores and with no study."""
