"""The training loop that every network shares."""

from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from odor_pipeline.devices import device_name
from odor_pipeline.errors import OdorError
from odor_pipeline.models.inputs import Task, prefixed
from odor_pipeline.models.settings import Network
from odor_pipeline.models.target import Arrays


def start(seed: int) -> torch.device:
    """Seed torch and choose the device. On the CPU one thread is used, so that a fit gives the same bits every time."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    name = device_name()
    try:
        torch.ones(1, device=name).add_(1).item()  # a card that this build has no kernels for fails only when used
    except (RuntimeError, AssertionError) as error:
        why = str(error).splitlines()[0]
        raise OdorError(f"ODOR_DEVICE is {name}, which this torch cannot use ({why}); unset it for the CPU") from error
    return torch.device(name)


def start_at_baseline(output: nn.Linear, task: Task) -> None:
    output.bias.data = torch.from_numpy(task.target.link(task.target.baseline(task.y)))


def dropped(x: Tensor, share: float) -> Tensor:
    """Dropout, to the nearest 1/256. One random byte an entry is several times faster than torch's own on the CPU."""
    if not (below := min(round(256 * share), 255)):
        return x
    words = torch.empty(x.numel() // 8 + 1, dtype=torch.int64, device=x.device).random_(-(2**63), None)
    kept = words.view(torch.uint8)[: x.numel()].view(x.shape).ge_(below)
    return x * kept.to(x.dtype).mul_(256 / (256 - below))


def train(
    module: nn.Module,
    loss_terms: Callable[[np.ndarray], dict[str, Tensor]],
    rows: int,
    settings: Network,
    rng: np.random.Generator,
    validate: Callable[[], float] | None = None,
) -> Arrays:
    """Minimise the sum of the terms with AdamW under one cycle; return the learning curves, one value an epoch.

    With `validate`, stop when its score has not risen for `patience` epochs, and keep the best epoch's weights.
    The cycle's first half does not count against it: while the learning rate is high, scores swing too much to judge.
    """
    batches = max(rows // settings.batch_size, min(8, rows // 4), 1)  # a small data set still gets enough steps
    optimiser = torch.optim.AdamW(module.parameters(), weight_decay=settings.weight_decay, fused=True)
    steps = max(settings.epochs * batches, 4)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, settings.learning_rate, total_steps=steps)
    curves: dict[str, list[float]] = defaultdict(list)
    best = None
    for epoch in range(settings.epochs):
        module.train()
        totals: dict[str, Tensor] = {}
        for batch in np.array_split(rng.permutation(rows), batches):
            terms = loss_terms(batch)
            optimiser.zero_grad()
            torch.stack(list(terms.values())).sum().backward()
            optimiser.step()
            schedule.step()
            totals = {name: totals.get(name, 0) + term.detach() for name, term in terms.items()}
        for name, total in totals.items():
            if not total.isfinite():
                raise OdorError(f"training diverged: the {name} loss is {total.item()}; lower `learning_rate`")
            curves[name].append(total.item() / batches)
        if validate:
            module.eval()
            curves["validation"].append(validate())
            since_best = epoch - int(np.argmax(curves["validation"]))
            if since_best == 0:
                best = deepcopy(module.state_dict())
            elif min(since_best, epoch - settings.epochs // 2) >= settings.patience:
                break
    if best:
        module.load_state_dict(best)
    module.eval()
    return prefixed({name: np.array(values, np.float32) for name, values in curves.items()}, "curve")
