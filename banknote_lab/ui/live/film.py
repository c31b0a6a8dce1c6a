"""Home's moving picture. It is trained once, and sent whole, so playing it costs nothing."""

from functools import cache

from banknote_lab.analysis.sandbox.material import Material
from banknote_lab.analysis.sandbox.timeline import SCORES, Timeline
from banknote_lab.settings import Settings
from banknote_lab.tables.bundled import bundled_dataset
from banknote_lab.ui.live import component
from banknote_lab.ui.live.component import Message, packed
from banknote_lab.ui.live.square import Square

EPOCHS = 240
SETTINGS = Settings(
    features=("variance", "skewness"),
    layers=(5,),
    activation="tanh",
    solver="adam",
    learning_rate=0.04,
    batch_size="all",
    penalty=0,
    scaling="standard",
    seed=0,
).plain


@cache
def film() -> Message:
    timeline = Timeline(Material.of(bundled_dataset(), SETTINGS), SETTINGS)
    _, frames = timeline.weights(0, EPOCHS + 1)
    square = Square.of(timeline.material, None, None)
    return square.picture(timeline, SETTINGS.activation) | {
        "rows": square.rows(),
        "weights": packed(frames),
        "right": packed(timeline.scores[SCORES - 1 :: SCORES]),
    }


def show_film() -> None:
    component.show("home", film(), component.web_files())
