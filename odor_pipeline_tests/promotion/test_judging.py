from dataclasses import replace

from odor_pipeline.promotion.judging import Evidence, followed, judge
from odor_pipeline.warehouse.decisions import Decision, Marks, served_stack

HARMED = Evidence(0.005, harms=["`rose` suffers"], cause="inbox")


def model(version, score, decision="promoted", basis="published", **files):
    return Decision(decision, "e", version, score, None, basis, files, "", version)


def verdict(log, candidate, **accepted):
    found = judge(log, candidate, Marks(accepted=set(accepted.values())), Evidence(0.005)).decision
    return found and found.decision


def test_the_margin_is_from_the_best_so_that_losses_cannot_add_up():
    log = [model("a", 0.900), model("b", 0.896)]
    assert (verdict(log, model("c", 0.8951)), verdict(log, model("c", 0.894))) == ("promoted", "refused")


def test_a_refusal_names_only_new_and_edited_files():
    log, candidate = [model("a", 0.9, old="1", edited="2")], model("b", 0.8, renamed="1", edited="3", new="4")
    assert "set aside edited, new;" in judge(log, candidate, Marks(), Evidence(0.005)).decision.reason


def test_an_overruling_sets_a_new_standard():
    assert verdict([model("a", 0.9)], model("b", 0.8, bad="1"), bad="1") == "chosen"
    assert verdict([model("a", 0.9), model("b", 0.8, "chosen")], model("c", 0.8)) == "promoted"


def test_scores_on_other_labels_do_not_count():
    assert verdict([model("a", 0.95, basis="starter")], model("b", 0.88)) == "promoted"


def test_a_rollback_outlasts_a_refused_file():
    log = [model("a", 0.9), model("b", 0.9), model("a", 0.9, "rolled back"), model("c", 0.5, "refused")]
    assert verdict(log, model("b", 0.9)) is None


def test_choosing_an_older_model_stands_until_there_is_a_newer_one():
    log = [model("a", 0.9), model("b", 0.9), replace(model("a", 0.9, "chosen"), newest="b")]
    assert (verdict(log, model("b", 0.9)), verdict(log, model("c", 0.9))) == (None, "promoted")


def test_files_are_not_blamed_for_a_fall_that_came_before_them():
    log = [model("a", 0.9, helpful="1"), model("b", 0.88, "refused")]
    assert judge(log, model("c", 0.88, good="2"), Marks(), Evidence(0.005)).set_aside == {}
    assert judge(log, model("c", 0.8, bad="3"), Marks(), Evidence(0.005)).set_aside == {"bad": "3"}


def test_a_rollback_uncovers_the_model_before():
    log = [model("a", 0.9), model("b", 0.9), model("c", 0.9), model("b", 0.9, "rolled back")]
    assert [each.model_version for each in served_stack(log)] == ["a", "b"]


def test_a_model_that_is_served_again_hides_none_of_those_between():
    log = [model("a", 0.9), model("b", 0.9), model("a", 0.9)]
    assert [each.model_version for each in served_stack(log)] == ["b", "a"]


def test_a_rollback_from_an_accepted_model_restores_the_standard():
    log = [model("a", 0.9), model("b", 0.8, "chosen", bad="1"), replace(model("a", 0.9, "rolled back"), newest="b")]
    assert (verdict(log, model("a", 0.9)), verdict(log, model("c", 0.8))) == (None, "refused")
    assert verdict(log, model("b", 0.8, bad="1"), bad="1") == "chosen"


def test_a_rollback_from_another_experiment_returns_to_this_one_and_its_standard():
    other = replace(model("x", 0.95, "chosen"), experiment="other")
    log = [model("a", 0.9), other, model("a", 0.9, "rolled back")]
    assert (followed(log[:2], "structure"), followed(log, "structure")) == ("other", "e")
    assert verdict(log, model("b", 0.9)) == "promoted"


def test_the_model_with_no_inbox_judges_the_first_model_and_one_on_new_pinned_data():
    for log in ([], [model("a", 0.897, basis="older")]):
        found = judge(log, model("b", 0.5, bad="1"), Marks(), Evidence(0.005, 0.89, cause="inbox"))
        assert (found.decision.decision, found.set_aside) == ("refused", {"bad": "1"})


def test_a_harm_refuses_a_model_whose_mean_holds_even_if_its_file_was_served_before():
    found = judge([model("a", 0.9, bad="1")], model("b", 0.9, bad="1"), Marks(), HARMED)
    assert ("`rose` suffers" in found.decision.reason, found.set_aside) == (True, {"bad": "1"})


def test_a_harm_counts_even_with_no_score_to_compare():
    log = [model("a", 0.9, "chosen", basis="starter", old="1")]
    assert judge(log, model("b", 0.5, old="1", bad="2"), Marks(), HARMED).set_aside == {"bad": "2"}


def test_a_model_whose_file_was_set_aside_while_it_trained_is_not_judged():
    log = [model("a", 0.9), model("b", 0.9, bad="1"), model("a", 0.9, "rolled back")]
    assert judge(log, model("c", 0.9, bad="1", good="2"), Marks({"1": "bad"}), Evidence(0.005)).decision is None


def test_setting_an_edit_aside_does_not_lose_the_rest_of_its_file():
    log = [model("a", 0.9, growing="1"), model("b", 0.9, growing="2"), model("a", 0.9, "rolled back", growing="1")]
    assert judge(log, model("c", 0.9), Marks({"2": "growing"}), Evidence(0.005)).decision is None
    assert judge(log, model("d", 0.9, growing="3"), Marks({"2": "growing"}), Evidence(0.005)).decision


def test_files_are_not_blamed_for_worse_settings():
    found = judge([model("a", 0.9)], model("b", 0.8, good="1"), Marks(), Evidence(0.005, 0.8, cause="settings"))
    assert (found.decision.decision, found.set_aside) == ("refused", {})


def test_accepting_a_file_that_the_served_model_has_overrules_too():
    marks = Marks(accepted={"1"}, newly_accepted={"1"})
    assert judge([model("a", 0.9, old="1")], model("b", 0.9, old="1"), marks, HARMED).decision.decision == "chosen"
