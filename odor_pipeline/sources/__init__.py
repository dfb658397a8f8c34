"""Pinned downloads, and readers for label tables, spectra and sensor traces."""
