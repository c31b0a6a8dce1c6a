import pytest

from banknote_lab.ui.text import plain, rounded


@pytest.mark.parametrize(
    "word",
    [
        "![](x)",
        "**b**",
        "_i_",
        "<b>",
        ":red[x]",
        ":smile:",
        "$x$",
        "www.x.org",
        "a@b.c",
        "1.",
        "->",
    ],
)
def test_a_word_that_markdown_would_read_goes_in_a_code_span(word):
    assert plain(word) == f"` {word} `"


def test_ordinary_text_is_left_alone_and_backticks_cannot_escape():
    text = 'Found 1,097 rows of is_genuine = False (98.7%), in "margin_low".'
    assert plain(text) == text
    assert plain("a``b\n# c") == "``` a``b ``` ` # ` c"


def test_a_range_is_written_out():
    numbers = [800_000.0, 1_234_567.0, -0.000012345678, 3.0, 0.0, 1e300]
    assert list(map(rounded, numbers)) == ["800000", "1234600", "-0.000012346", "3", "0", "1e+300"]
