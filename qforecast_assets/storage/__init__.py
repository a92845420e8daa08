"""Parquet tables, their DuckDB views, the ledger and the caches."""
