"""The palette, as people with each kind of colour vision see it."""

from itertools import combinations

import numpy as np
import pytest

from banknote_lab.charts import style

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
# Ottosson's Oklab, in which 0.02 is about the least difference that can be seen.
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
LIGHT, DARK = "#fdfdfb", "#101817"


def seen(colour, vision):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return TO_OKLAB @ np.cbrt(TO_CONES @ np.clip(VISION[vision] @ linear, 0, 1))


@pytest.mark.parametrize("vision", VISION)
def test_class_colours_stand_apart_from_each_other_and_from_both_backgrounds(vision):
    colours = [seen(colour, vision) for colour in style.CLASS_COLOURS]
    assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > 0.09
    for background in (LIGHT, DARK):
        assert np.linalg.norm(colours - seen(background, vision), axis=1).min() > 0.18


def test_fifty_classes_have_a_mark_each():
    assert len({(style.class_colour(code), style.class_symbol(code)) for code in range(50)}) == 50
