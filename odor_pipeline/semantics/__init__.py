"""Word vectors for odor descriptors, and the groups that they form."""
