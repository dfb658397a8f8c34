"""The rows and columns of Xie et al.'s tables, and the figures that they report."""

Methods = dict[str, list[tuple[float, float]]]  # a method's F1 and AUROC on each network

NETWORKS = ("gcn", "sage", "mpnn")
METRICS = {
    "micro_auroc": "micro AUROC",
    "macro_auroc": "macro AUROC",
    "micro_f1_at_half": "micro F1 at 0.5",
    "micro_f1": "micro F1, tuned",
    "macro_f1": "macro F1, tuned",
}

# Each table's first row is its baseline.
_PLAIN = [(0.3701, 0.9271), (0.3858, 0.9284), (0.4235, 0.9304)]
_HMFM = [(0.3910, 0.9296), (0.4187, 0.9295), (0.4338, 0.9314)]
_CIL = [(0.4539, 0.9244), (0.4560, 0.9254), (0.4688, 0.9294)]
PAPER: dict[str, Methods] = {
    "Table I: atom encodings": {
        "none-bce": _PLAIN,
        "grff-bce": [(0.3905, 0.9265), (0.3896, 0.9293), (0.4030, 0.9308)],
        "rff-bce": [(0.3833, 0.9275), (0.3970, 0.9268), (0.4114, 0.9313)],
        "pe-bce": [(0.3807, 0.9271), (0.3990, 0.9290), (0.4181, 0.9309)],
        "lee-bce": [(0.3908, 0.9295), (0.4083, 0.9279), (0.4238, 0.9299)],
        "hmfm-bce": _HMFM,
    },
    "Table II: losses": {
        "none-bce": [(0.2707, 0.9045), (0.3009, 0.9206), (0.3230, 0.9220)],
        "none-hil": [(0.3550, 0.9287), (0.3757, 0.9297), (0.3925, 0.9302)],
        "none-mtl": [(0.4176, 0.9269), (0.4198, 0.9281), (0.4369, 0.9308)],
        "none-cil": _CIL,
        "none-cil-printed": _CIL,
    },
    "Table III: ablation": {
        "none-bce": _PLAIN,
        "hmfm-bce": _HMFM,
        "none-cil": _CIL,
        "hmfm-cil": [(0.4560, 0.9248), (0.4791, 0.9310), (0.4780, 0.9309)],
    },
}
