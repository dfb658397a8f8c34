# The served model, tested on the structure model's folds.
name: perception-served
kind: perception
---
# The DREAM 2015 challenge's 69 test molecules.
name: perception-dream2015
kind: perception
split: dream2015
---
# The same with no catalogue labels to learn from, as the challenge's entrants had none.
name: perception-dream2015-descriptors
kind: perception
split: dream2015
catalogues: false
---
# Vapor pressure on PHYSPROP's own test set. It never uses the catalogues.
name: perception-physprop
kind: perception
split: physprop
catalogues: false
