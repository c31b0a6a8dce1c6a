import pytest

from banknote_lab.ui.text import plain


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
        "(my-WWW.x.org)",
        "a@b.c",
        "1.",
        "->",
    ],
)
def test_a_word_that_markdown_would_read_goes_in_a_code_span(word):
    assert plain(word) == f"` {word} `"


def test_ordinary_text_is_left_alone_and_backticks_cannot_escape():
    text = 'Found 1,097 rows of is_genuine = False (98.7%), in "margin_low" of my_notes.csv.'
    assert plain(text) == text
    assert plain("a``b\n# c") == "``` a``b ``` ` # ` c"
