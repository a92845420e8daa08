"""One model a file. A model that a seal names never changes under that name."""
