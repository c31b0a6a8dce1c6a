"""What the pages say after a visitor has changed their mind."""

import re

import pytest

from banknote_lab import Settings, read_dataset
from banknote_lab.analysis.tuning import search
from banknote_lab.charts.style import SERIES_COLOURS
from banknote_lab.runs.run import run_key
from banknote_lab.settings import PRESETS
from banknote_lab.ui.state.wishes import Wish
from tests.ui.visits import (
    DIVERGING,
    chart,
    labelled,
    open_app,
    reread,
    settle,
    show,
    train_preset,
    train_with,
    upload_to,
    words,
)


def test_a_wish_is_named_beside_the_next_runs_result(app, session):
    session.set_wish(Wish(19))
    train_preset(session, "textbook-network")
    assert "The threshold is 0.05, since a miss costs 19" in words(show(app, "train"))


def test_a_loaded_models_threshold_shows(app, session, recommended):
    session.load(recommended.model.with_threshold(0.2))
    assert "threshold 0.2" in words(show(app, "classify"))


def test_train_says_why_controls_are_off_and_why_a_run_ended_early(app, session):
    train_with(session, solver="lbfgs", epochs=5000)
    app.session_state["more-settings"] = True
    said = words(show(app, "train"))
    assert "L-BFGS sizes its own steps" in said
    assert "L-BFGS takes all rows" in said
    assert "ended early, because the cost had stopped falling" in said
    labelled(app.text_input, "Epochs").set_value("10,000").run()
    assert session.settings.epochs == 10_000


def test_an_error_leaves_every_page_with_its_cause(app, session):
    train_with(session, layers=(512, 512, 512))
    assert show(app, "evaluate").error
    session.table.pick_preset("recommended")
    assert not any(show(app, page).error for page in ("evaluate", "train", "data"))


def test_a_range_has_no_exponent(app, session):
    rows = [f"{200_000 + 6_000 * n}.25,{n % 5}.5,{'ab'[n > 50]}" for n in range(100)]
    session.use(read_dataset("\n".join(["price,rooms,class", *rows]).encode()))
    settle(session)
    assert re.search(r"Range 2\d\d,\d{3} to 7\d\d,\d{3}", words(show(app, "classify")))


def test_twins_get_a_card_only_if_there_are_any(app, session):
    assert "Without twins" in [card.label for card in show(app, "evaluate").metric]
    session.open_table("moons")
    settle(session)
    assert "Without twins" not in [card.label for card in show(app, "evaluate").metric]


def test_mistakes_hold_probabilities_as_numbers(app, session):
    train_preset(session, "textbook-network").tabs["evaluate"] = "mistakes"
    assert show(app, "evaluate").dataframe[0].value["Probability"].dtype.kind == "f"


def test_the_scatter_follows_the_features_in_use_and_can_show_the_split(app, session):
    session.view.x, session.view.mark_test = "variance", True
    session.table.pick_features({"skewness", "kurtosis", "entropy"})
    drawn = chart(show(app, "data"))
    assert drawn["layout"]["xaxis"]["title"]["text"] == "skewness"
    assert drawn["data"][-1]["name"] == "Test rows"


def test_data_says_truly_which_table_a_failed_reading_leaves_in_use(app, session, loans_file):
    upload = upload_to(session, loans_file)
    upload.correct_layout(separator=";")
    reread(session, upload)
    assert "its last good reading stays in use" in words(show(app, "data"))
    session.open_table("banknotes")
    session.wants_upload = True
    assert "Banknotes stays in use" in words(show(app, "data"))


def test_the_presets_overlay_and_scores_on_other_rows_say_so(app, session):
    for name in PRESETS:
        train_preset(session, name)
    show(app, "compare")
    assert [curve["name"] for curve in chart(app)["data"]] == ["Run 1", "Run 2", "Run 3"]
    tested_on = app.dataframe[0].value["Tested on"].tolist()
    assert tested_on == ["other rows", "these rows", "these rows"]
    labelled(app.selectbox, "Remove a run").select(2).run()
    assert [curve["name"] for curve in chart(app)["data"]] == ["Run 1", "Run 3"]


@pytest.mark.parametrize("log", [False, True])
def test_the_axis_fits_the_runs_that_worked(app, session, log):
    train_with(session, **DIVERGING).view.log_scale = log
    drawn = chart(show(app, "compare"))
    top = drawn["layout"]["yaxis"]["range"][1]
    assert len(drawn["data"]) == 2
    assert 1 < (10**top if log else top) / session.run.train_costs[0] < 1.5


def test_the_current_run_is_always_drawn(app, session):
    for seed in range(len(SERIES_COLOURS) + 1):
        train_with(session, seed=seed, epochs=2, penalty=1)
    session.make_current(session.runs.get(1))
    names = [curve["name"] for curve in chart(show(app, "compare"))["data"]]
    assert (names[0], len(names)) == ("Run 1", len(SERIES_COLOURS))


def test_a_sweep_marks_its_best():
    app = open_app(data="circles", sweep="layers", tabs="sweep", epochs="20", penalty="0.1")
    assert show(app, "compare").session_state.session.jobs["sweep"].wait(60)
    table = show(app, "compare").dataframe[0].value
    marked = table["Run"].str.endswith("(best)")
    assert table["Log loss"][marked].tolist() == [table["Log loss"].min()]


def test_adopting_an_old_search_keeps_the_class_weights(app, session):
    dataset, quick = session.dataset, Settings(epochs=5)
    key = run_key(dataset, Settings())
    job = session.jobs.start("tune", key, lambda progress: search(dataset, quick, progress), False)
    assert job.wait(120)
    session.table.type_setting("class_weight", "balanced")
    session.tabs["compare"] = "tune"
    assert "This result is old" in words(show(app, "compare"))
    labelled(app.button, "Adopt and train").click().run()
    assert settle(session).run.settings == job.result.best.changed(class_weight="balanced")
