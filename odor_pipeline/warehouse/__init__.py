"""Versioned artifacts in DuckDB; the only package that opens the file."""
