"""A small model on fingerprints alone, which imitates a structure model and its perception model."""
