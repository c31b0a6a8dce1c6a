import pytest

from banknote_lab.tables.reading import open_table, read_dataset, read_table

ROWS = [[f"{row * 7 % 13}.5", f"{row * 5 % 11}.25", "ab"[row % 2]] for row in range(30)]
WORDS = [["cd"[row % 2], "cms"[row % 3], "ciw"[row % 5 % 3]] for row in range(30)]


def text(rows, separator="\t"):
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
@pytest.mark.parametrize(
    "comments",
    ["% Pods of the spring\n% weighed twice over\n% \n% Notes\n% -----\n", "%%Pods\n%\n%-----\n"],
)
def test_percent_comments_are_neither_names_nor_data(comments, separator):
    frame = read_table((comments + text(ROWS, separator) + "% The very end\n").encode())
    assert list(frame) == ["column 1", "column 2", "column 3"] and len(frame) == 30


@pytest.mark.parametrize("sign", "#%")
def test_the_last_comment_may_be_the_header(sign):
    head = f"{sign} Some long title here\n{sign} x y kind\n{sign} ------\n"
    assert list(read_table((head + text(ROWS, " ")).encode())) == ["x", "y", "kind"]


def test_a_name_may_start_with_a_percent_sign():
    frame = read_table(text([["%fat", "% of salt", "kind"], *ROWS]).encode())
    assert list(frame) == ["%fat", "% of salt", "kind"]


@pytest.mark.parametrize(
    ("types", "roles", "rows"),
    [
        (["continuous", "c", "a b"], ["", "meta", "class"], ROWS),
        (["c", "c", "d"], ["", "", ""], ROWS[:5]),
        (["c", "continuous", "0 1"], ["class"], ROWS),
        (["c d", "c m s", "c i w"], ["class", "", ""], WORDS),
        (["discrete", "discrete", "string"], ["class", "", "m unit=kg"], WORDS),
    ],
)
def test_oranges_types_and_roles_are_not_data(types, roles, rows):
    table = open_table(text([["x", "y", "z"], types, roles, *rows]).encode())
    assert list(table.frame) == ["x", "y", "z"]
    assert table.lines.tolist() == list(range(4, 4 + len(rows)))


def test_oranges_roles_are_followed():
    head = [["kind", "x", "y", "z"], ["d", "c", "c", "d"], ["class", "meta", "", ""]]
    rows = [["pq"[row // 15], *cells] for row, cells in enumerate(ROWS)]
    dataset = read_dataset(text(head + rows).encode())
    assert (sorted(dataset.classes), list(dataset.features)) == (["p", "q"], ["y", "z"])


def test_categories_that_look_like_oranges_are_data():
    rows = [["x", "y", "z"], ["d", "s", "c"], ["c", "m", "i"], *WORDS]
    assert len(read_table(text(rows).encode())) == 32
