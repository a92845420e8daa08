"""Parquet tables and their DuckDB views."""
