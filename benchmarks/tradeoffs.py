"""What cheaper and richer forms of the default model cost in accuracy and in time.

    python -m benchmarks.tradeoffs

Accuracy is on validation splits of gslf that leave fold 0 out altogether: folds 1 and 2 in turn, with one fit of each
member, equally weighted. Time is CPU for features and inference in batches, without parsing, neighbours or output.
"""

import time
from functools import partial

import numpy as np
from rdkit import Chem

from benchmarks.measure import generated_molecules, stored
from odor_pipeline.evaluation import metrics, splits
from odor_pipeline.features.molecular import FEATURIZERS, hume
from odor_pipeline.models import scaling
from odor_pipeline.models.ensemble import FAMILIES
from odor_pipeline.models.inputs import Inputs, Task
from odor_pipeline.models.settings import Forest, Mlp
from odor_pipeline.parallel import parallel_map
from odor_pipeline.targets.presence import Presence

PRESENCE = Presence()
KINDS = FEATURIZERS | {"hume_small": hume("small-v1")}
USUAL = ["hume", "morgan", "atom_pairs"]
VARIANTS = {
    "default": (USUAL, [Mlp(), Forest()]),
    "with stereo fingerprint": ([*USUAL, "stereo"], [Mlp(), Forest()]),
    "408 descriptors": (["hume_small", *USUAL[1:]], [Mlp(), Forest()]),
    "no descriptors": (USUAL[1:], [Mlp(), Forest()]),
    "no forest": (USUAL, [Mlp()]),
    "distilled into one MLP": (USUAL, [Mlp(), Forest()]),
    "distilled, no descriptors": (USUAL, [Mlp(), Forest()]),
}


def inputs_for(names: list[str], molecules: list) -> Inputs:
    return Inputs.of([KINDS[name].matrix(KINDS[name].compute(molecules)) for name in names])


def fitted(settings, task: Task):
    family = FAMILIES[settings.family]
    return family.load(settings, family.fit(settings, task), task.target)


def trial(smiles: list[str], y: np.ndarray, fold: np.ndarray, task: tuple[str, int]) -> tuple[float, ...]:
    variant, held = task
    features, members = VARIANTS[variant]
    train, valid = (
        [Chem.MolFromSmiles(s) for s in np.array(smiles)[rows]] for rows in (~np.isin(fold, [0, held]), fold == held)
    )
    given = Task(PRESENCE, inputs_for(features, train), y[~np.isin(fold, [0, held])], 0)
    models = [fitted(each, given) for each in members]
    if variant.startswith("distilled"):  # the blend labels the training molecules and as many generated ones
        taught = train + [Chem.MolFromSmiles(each) for each in generated_molecules(len(train))]
        soft = PRESENCE.inverse_link(np.mean([model(inputs_for(features, taught))[0] for model in models], axis=0))
        features = features[1:] if "no descriptors" in variant else features
        models = [fitted(Mlp(soften=0, dropout=0.2), Task(PRESENCE, inputs_for(features, taught), soft, 0))]
    began = time.process_time()
    inputs = inputs_for(features, valid)
    logits = np.mean([model(inputs)[0] for model in models], axis=0)
    spent = [time.process_time() - began]
    first, dense = models[0], scaling.counts(models[0].scaler, inputs)
    for counts in (dense, dense.toarray()):
        began = time.process_time()
        _ = counts @ first.layers[0][0][len(first.scaler["columns"]) :]
        spent.append(time.process_time() - began)
    scores = [
        metrics.mean(each)[0] for each in metrics.by_descriptor(y[fold == held], logits, np.ones((len(valid), 1)))
    ]
    return *scores, *(1e6 * seconds / len(valid) for seconds in spent)


def main() -> None:
    dataset = stored("gslf").dataset
    run = partial(
        trial, dataset.smiles, dataset.targets(), splits.stratified_groups(dataset.targets(), dataset.skeletons, 5)
    )
    results = np.reshape(
        list(parallel_map(run, [(name, held) for name in VARIANTS for held in (1, 2)])), (len(VARIANTS), 2, -1)
    )
    for name, (auroc, auprc, cost, *_) in zip(VARIANTS, results.mean(1)):
        print(f"{name:<27} macro AUROC {auroc:.4f}  AUPRC {auprc:.3f}  {cost:4.0f} µs a molecule")
    print("fingerprints into one first layer: sparse {:.0f} µs, dense {:.0f} µs".format(*results[0].mean(0)[3:]))


if __name__ == "__main__":
    from benchmarks import tradeoffs  # so that workers import `trial`, and are not sent this module's globals

    tradeoffs.main()
