"""Score a model on the user's own labels or ratings, which it is not trained on."""
