import pandas as pd


def test_a_remedy_is_one_tap_and_the_runs_can_be_taken_away(visit, url):
    visitor = visit(f"{url}/train?data=moons&solver=adam&epochs=5")
    visitor.sees("Still improving")
    visitor.press("Train with epochs 15")
    visitor.sees("Run 2")
    report = visitor.download("Download the report").read_text()
    assert "2 (this one)" in report
    visitor.go("Compare")
    runs = pd.read_csv(visitor.download("Runs as CSV"))
    assert runs["Epochs"].tolist() == [5, 15]
    assert runs["Log loss"].is_monotonic_decreasing
