# The served model, and the one that `odor serve predictor-thorough-curated` serves instead.
name: predictor-curated
dataset: curated
---
name: predictor-thorough-curated
dataset: curated
preset: thorough
---
# OpenPOM's benchmark: five iteratively stratified folds of the rows in file order.
name: predictor-openpom
dataset: openpom
split: stratified
---
name: predictor-thorough-openpom
dataset: openpom
split: stratified
preset: thorough
---
# The student behind `odor predict --fast`, with its teacher and analogues made inside each fold.
name: predictor-fast-openpom
dataset: openpom
split: stratified
preset: fast
---
name: predictor-leffingwell
dataset: leffingwell
split: published
---
name: predictor-thorough-leffingwell
dataset: leffingwell
split: published
preset: thorough
---
name: predictor-gslf
dataset: gslf
---
name: predictor-thorough-gslf
dataset: gslf
preset: thorough
---
# What to expect of new chemistry.
name: predictor-scaffold-openpom
dataset: openpom
split: scaffold
---
# The model behind `odor predict --spectrum`. Then, on the same molecules and folds, one with no teacher, and the
# structure model.
name: predictor-spectra
dataset: curated
input: spectrum
taught: true
members: [{family: mlp, soften: 0, input_dropout: 0.1, dropout: 0.2}]
---
name: predictor-spectra-untaught
dataset: curated
input: spectrum
---
name: predictor-spectra-structure
dataset: curated
molecules: with_spectra
