from dataclasses import replace

import pytest

from banknote_lab import InputError, Settings, bundled_dataset, train
from banknote_lab.runs.diagnosis import diagnose, low_recall

TEXTBOOK = Settings.preset("textbook-network")
POOR_RUNS = [
    ("banknotes", TEXTBOOK.changed(learning_rate=1000, activation="relu"), "Diverged"),
    ("banknotes", Settings(solver="adam", learning_rate=100), "Diverged"),
    ("banknotes", Settings(solver="adam", learning_rate=1000), "Diverged"),
    ("moons", Settings(solver="sgd", learning_rate=500), "Diverged"),
    ("moons", Settings(solver="sgd", learning_rate=0.1, penalty=1e5), "Diverged"),
    ("iris", Settings(solver="sgd", learning_rate=1000), "Diverged"),
    ("banknotes", TEXTBOOK.changed(init="zeros"), "Learned nothing"),
    ("circles", Settings(layers=()), "Learned nothing"),
    ("circles", Settings(activation="identity"), "Learned nothing"),
    ("moons", Settings(penalty=1e5), "Learned nothing"),
    ("spiral", Settings(solver="sgd", learning_rate=1e-6, init="small"), "Learned nothing"),
    ("banknotes", TEXTBOOK, "Still improving"),
    ("iris", Settings(solver="adam", epochs=5), "Still improving"),
    ("loans", Settings(penalty=0, epochs=300, layers=(64,), solver="lbfgs"), "Overfitted"),
]


@pytest.mark.parametrize("table, settings, name", POOR_RUNS)
def test_a_poor_run_is_named_and_its_advice_helps(table, settings, name, loans):
    dataset = loans if table == "loans" else bundled_dataset(table)
    run = train(dataset, settings)
    diagnosis = diagnose(run)
    assert diagnosis.name == name
    better = train(dataset, settings.changed(**diagnosis.remedy))
    assert not better.diverged
    if not run.diverged:
        assert better.ranking.log_loss < 0.9 * run.ranking.log_loss


def test_a_network_that_fits_little_is_not_called_overfitted():
    run = train(bundled_dataset("spiral"), TEXTBOOK.changed(scaling="standard", epochs=10_000))
    assert run.train.accuracy < 0.75
    assert getattr(diagnose(run), "name", "") != "Overfitted"


def test_a_high_rate_whose_cost_comes_down_is_not_diverged():
    moons = bundled_dataset("moons")
    assert not train(moons, train(moons).resolved.changed(solver="adam", learning_rate=1)).diverged


def test_a_diverged_run_has_no_model(banknotes):
    run = train(banknotes, Settings(solver="adam", learning_rate=100))
    with pytest.raises(InputError, match="diverged"):
        _ = run.model


def test_low_recall_is_said_only_of_a_run_with_no_other_fault(recommended, banknotes):
    assert low_recall(recommended) is None
    strict = recommended.with_threshold(1 - 1e-9)
    assert f"misses {strict.test.missed} of 122 forged notes" in low_recall(strict).advice
    assert low_recall(train(banknotes, TEXTBOOK.changed(init="zeros"))) is None


def test_a_recall_near_the_accuracy_hides_nothing(recommended):
    task = recommended.task
    assert task.neglect(task.tally_of(((83, 17), (22, 78)))) == ""
    assert "misses 5 of 10" in task.neglect(task.tally_of(((90, 0), (5, 5))))


def test_a_huge_cost_is_put_in_words(loans):
    assert "to over a billion." in diagnose(train(loans, Settings(learning_rate=1000))).advice


def test_a_run_that_was_stopped_before_it_learned_is_told_so(loans):
    run = train(loans, Settings(learning_rate=1e-9, epochs=2))
    assert "stopped after 2 epochs" in diagnose(replace(run, stop_reason="stopped")).advice
