"""Splits, metrics, cross-validation and significance tests."""
