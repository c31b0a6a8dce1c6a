"""One-tap experiments. Each shows an effect, and then one change that undoes it."""

from dataclasses import dataclass
from typing import Any

from banknote_lab.analysis.sandbox.setup import Setup
from banknote_lab.settings import Settings

_USUAL: dict[str, Any] = {
    "activation": "tanh",
    "solver": "adam",
    "learning_rate": 0.03,
    "batch_size": "all",
    "penalty": 0,
    "momentum": 0,
    "split": "random",
}


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    start: dict[str, Any]
    look_for: str
    twist_label: str
    twist: dict[str, Any]
    then: str
    """What to look for after the twist."""

    def setup(self, name: str, twisted: bool = False) -> Setup:
        usual = Setup(table=self.start["table"], settings=Settings(**_USUAL), lesson=name)
        return usual.changed(**self.start | (self.twist if twisted else {}))

    def story(self, setup: Setup) -> tuple[str, str]:
        """What to look for with this setup, and the twist if that is still to come."""
        start, twisted = self.setup(""), self.setup("", twisted=True)
        if (setup.noise, setup.rows) == (start.noise, start.rows):
            if setup.settings == start.settings:
                return self.look_for, self.twist_label
            if setup.settings == twisted.settings:
                return self.then, ""
        return f"These settings are your own. Press “{self.title}” to go back to the lesson's.", ""


LESSONS = {
    "xor": Lesson(
        "Hidden layers",
        "Why does XOR need a hidden layer?",
        {"table": "xor", "layers": ()},
        "Without one, the network can only draw one straight line, and no line parts opposite "
        "corners. The cost stays near 0.69, which is that of tossing a coin.",
        "Add a hidden layer",
        {"layers": (4,)},
        "Each hidden unit still draws one straight edge: see their pictures. The output weighs "
        "those edges together, and that is enough to cut out the corners.",
    ),
    "overfitting": Lesson(
        "Overfitting",
        "Can a network learn its rows too well?",
        {"table": "moons", "noise": 0.3, "rows": 200, "test_share": 0.5, "layers": (8, 8)}
        | {"show_test": True},
        "With few, noisy rows, the boundary bends around single points. The training cost falls "
        "towards zero, while the cost on the hollow test rows turns and climbs.",
        "Add a penalty",
        {"penalty": 0.3},
        "The penalty charges for large weights, so the links stay thin and the boundary smooth. "
        "The training cost stays higher, but the test cost no longer runs away.",
    ),
    "rate": Lesson(
        "Too high a rate",
        "Do larger steps learn faster?",
        {"table": "circles", "layers": (4,), "solver": "sgd", "learning_rate": 30},
        "Only up to a point. These steps jump clean over the valley that they aim for, so the "
        "boundary thrashes and the cost leaps about.",
        "Lower the rate",
        {"learning_rate": 1},
        "With smaller steps the cost falls smoothly, and the boundary closes around the inner "
        "ring. A step can also be too small: press Reset, and try 0.01.",
    ),
    "zeros": Lesson(
        "Starting from zeros",
        "Why do weights start at random?",
        {"table": "moons", "layers": (4,), "activation": "sigmoid", "init": "zeros"}
        | {"batch_size": 128},
        "Units that start alike get the same slopes, so they stay alike for ever. All four "
        "pictures are the same, and four copies of one edge can only draw a straight line.",
        "Start at random",
        {"init": "scaled"},
        "Now each unit starts somewhere else, and finds an edge of its own. Together they bend "
        "the boundary between the moons.",
    ),
    "features": Lesson(
        "Features or depth",
        "Can better inputs stand in for a hidden layer?",
        {"table": "circles", "layers": (), "terms": ("x2", "y2")},
        "A circle is a straight line in x² and y², so with those inputs no hidden layer is "
        "needed. Watch their two links grow, while those of x and y stay thin.",
        "Use a layer instead",
        {"layers": (4,), "terms": ()},
        "From x and y alone, the hidden units have to build the ring out of straight edges. It "
        "takes more weights, but nobody had to know the right inputs beforehand.",
    ),
    "scaling": Lesson(
        "Scaling",
        "Why scale the banknotes' features?",
        {"table": "banknotes", "layers": (4,), "activation": "relu", "scaling": "none"}
        | {"solver": "sgd", "learning_rate": 3},
        "Unscaled, skewness and kurtosis reach beyond 10, and the slopes along their weights are "
        "as many times steeper. Each step overshoots, and the cost explodes.",
        "Scale the features",
        {"scaling": "standard"},
        "With every feature near 1, the very same rate learns the notes in moments. Unscaled notes "
        "can be learnt too, but only once you have found a rate that suits their units.",
    ),
}
