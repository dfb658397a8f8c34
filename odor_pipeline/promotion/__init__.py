"""Which models are served: the rules, the user's overrulings, and the served files."""
