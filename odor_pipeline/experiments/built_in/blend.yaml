# The served model: five folds of all the rated blends, and POMMix's folds of its pairs.
name: blend-served
kind: blend
---
# The DREAM 2025 challenge's 130 leaderboard blends.
name: blend-dream2025
kind: blend
split: dream2025
---
# The same, with no rating of any of a blend's ingredients: what most real formulas get.
name: blend-dream2025-unrated
kind: blend
split: dream2025-unrated
---
name: blend-pommix
kind: blend
split: pommix
