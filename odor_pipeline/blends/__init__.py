"""How a blend smells, from what the perception model says of its ingredients."""
