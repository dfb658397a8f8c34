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
---
# What averaging buys: the row xie-mpnn-none-bce as the mean of five fits
name: seeds-mpnn-none-bce-averaged
dataset: gslf
holdout: true
calibrate: false
features: [graph, morgan, hume]
members: [{family: graph, network: mpnn, seeds: 5}]
---
# Whether the verdicts hang on a setting that the paper leaves open. Each method that has one gets two more values.
name: sensitivity-gcn-{encoding}-bce-sigma={sigma}
grid: {encoding: [grff, rff, hmfm], sigma: [0.25, 4]}
dataset: gslf
holdout: true
calibrate: false
features: [graph, morgan, hume]
members: [{family: graph, network: gcn, encoding: "{encoding}", sigma: "{sigma}"}]
---
name: sensitivity-gcn-none-cil-tau={tau}
grid: {tau: [0.5, 0.9]}
dataset: gslf
holdout: true
calibrate: false
features: [graph, morgan, hume]
members: [{family: graph, network: gcn, loss: cil, cil: {tau: "{tau}"}}]
---
name: sensitivity-gcn-none-hil-groups={groups}
grid: {groups: [4, 12]}
dataset: gslf
holdout: true
calibrate: false
features: [graph, morgan, hume]
members: [{family: graph, network: gcn, loss: hil, groups: "{groups}"}]
