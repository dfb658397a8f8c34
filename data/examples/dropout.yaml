# Four experiments, from dropout-0.3-1 to dropout-0.5-2.
dataset: gslf
grid:
  rate: [0.3, 0.5]
  seed: [1, 2]
members:
  - {family: mlp, dropout: "{rate}"}
