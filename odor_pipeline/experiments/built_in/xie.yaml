# Xie et al. 2025. Every experiment has the same split, the same budget and no tuning of its own.
# Table I
name: xie-{network}-{encoding}-bce
grid: {network: [gcn, sage, mpnn], encoding: [none, grff, rff, pe, lee, hmfm]}
dataset: gslf
holdout: true
calibrate: false
features: [graph, morgan, hume]
members: [{family: graph, network: "{network}", encoding: "{encoding}"}]
---
# Table II
name: xie-{network}-none-{loss}
grid: {network: [gcn, sage, mpnn], loss: [hil, mtl, cil]}
dataset: gslf
holdout: true
calibrate: false
features: [graph, morgan, hume]
members: [{family: graph, network: "{network}", loss: "{loss}"}]
---
# Table III
name: xie-{network}-hmfm-cil
grid: {network: [gcn, sage, mpnn]}
dataset: gslf
holdout: true
calibrate: false
features: [graph, morgan, hume]
members: [{family: graph, network: "{network}", encoding: hmfm, loss: cil}]
---
# CIL exactly as printed
name: xie-{network}-none-cil-printed
grid: {network: [gcn, sage, mpnn]}
dataset: gslf
holdout: true
calibrate: false
features: [graph, morgan, hume]
members:
  - family: graph
    network: "{network}"
    loss: cil
    cil: {weighting: both, similarity: frobenius, class_term: sum}
---
# The spread between seeds, on the row xie-sage-none-bce
name: seeds-sage-none-bce-{seed}
grid: {seed: [1, 2]}
dataset: gslf
holdout: true
calibrate: false
features: [graph, morgan, hume]
members: [{family: graph, network: sage}]
