"""The files that bibliographic services and reference managers export."""
