import numpy as np
from pytest import approx

from odor_pipeline.experiments import study
from odor_pipeline.experiments.definition import Study


def test_always_answering_yes_pays_for_every_false_positive():
    y, yes = np.array([[1.0]] * 3 + [[0.0]] * 6), np.ones((2, 9, 1), bool)
    question = study.Question(task="descriptors", target="sweet", positives=3, status="scored")
    cohort = study.Studied(name="nine", molecules=9, representations=["qcm"], questions=[question])
    answers = study.Answers([cohort], {"0/y": y, "0/qcm/binary": yes, "0/qcm/one_class": yes})
    scores = study.score("study", Study(kind="study", dataset="curated"), answers)["svm_scores"]
    assert scores[study.SCORES].values.tolist() == [approx([0.5, 1, 1, 0.5])] * 2
