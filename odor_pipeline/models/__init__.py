"""Learners. They take plain arrays and return plain arrays."""
