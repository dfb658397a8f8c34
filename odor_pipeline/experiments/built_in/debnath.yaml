# Debnath et al. 2023. The first two are part of the default run.
name: debnath-quick
kind: study
dataset: gslf
features: [mordred, ecfp6_bits, ecfp6_counts]
descriptors: 10
groups: [6]
folds: 3
repeats: 1
---
name: debnath-qcm
kind: study
dataset: curated
measurement: qcm
features: [mordred, ecfp6_bits, ecfp6_counts]
groups: [6]
min_positives: 3
repeats: 1
---
name: debnath-full
kind: study
dataset: gslf
groups: [4, 5, 6, 7]
---
name: debnath-qcm-full
kind: study
dataset: curated
measurement: qcm
groups: [4, 5, 6, 7]
min_positives: 3
---
# How far a study of the paper's size can be trusted.
name: debnath-samples
kind: study
dataset: gslf
features: [mordred, ecfp6_bits, ecfp6_counts]
samples: 6
min_positives: 5
---
# The paper's main claim, on two real sensor arrays of nearly its shape. They are insects' receptors, and not QCM.
name: debnath-receptors
kind: study
dataset: curated
measurement: receptors
groups: [4, 5, 6, 7]
min_positives: 5
