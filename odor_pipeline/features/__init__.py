"""Representations of an odorant: descriptors, fingerprints, graphs, spectra and QCM vectors."""
