"""Structures, the descriptor vocabulary, the data sets and their rejects."""
