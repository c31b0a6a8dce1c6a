import pytest

from banknote_lab.errors import InputError
from banknote_lab.tables.reading import Layout, open_table, read_dataset, read_table

SEPARATORS = [",", ";", "\t", "|", " "]


def text(amounts, separator=",", other="7"):
    """Thirty rows or more that repeat these amounts."""
    cells = [f'"{amount}"' if separator in amount else amount for amount in amounts]
    rows = [(other, cells[row % len(cells)], "ab"[row % 2]) for row in range(max(30, len(cells)))]
    return "\n".join(map(separator.join, [("size", "amount", "label"), *rows])).encode()


def amounts(data, **options):
    return read_dataset(data, **options).features["amount"].tolist()


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize("other", ["7", "0.5"])
@pytest.mark.parametrize(("mark", "decimal"), [(",", "."), (".", ",")])
@pytest.mark.parametrize("large", ["55{}000", "70{}001", "${}"])
def test_thousands_beside_bare_hundreds_are_thousands_or_a_question(
    separator, other, mark, decimal, large
):
    large = large.replace("${}", "$12{}480").format(mark)
    data = text(["950", large, "735"], separator, other)
    expected = [950, float(large.strip("$").replace(mark, "")), 735]
    assert amounts(data, decimal=decimal)[:3] == expected
    if mark == "," and (other == "0.5" or separator not in "; "):
        assert amounts(data)[:3] == expected
    else:
        with pytest.raises(InputError, match=r'on line 3 of "amount" .* decimal mark'):
            amounts(data)
    assert amounts(data, decimal=mark)[1] == expected[1] / 1000


def test_a_doubt_far_down_the_file_is_asked_about():
    with pytest.raises(InputError, match="on line 2002"):
        amounts(text(["950"] * 2_000 + ["3.500"]))


def test_points_between_semicolons_are_asked_about():
    with pytest.raises(InputError, match="decimal mark"):
        amounts(text(["3.500", "61.251"], ";"))
    assert amounts(text(["3.500", "61.251"], ";", "0.5"))[:2] == [3.5, 61.251]


def test_text_in_a_frame_is_asked_about_too():
    frame = read_table(text(["950", "3.500"]))
    with pytest.raises(InputError, match="decimal mark"):
        amounts(frame)
    assert amounts(frame, decimal=",")[:2] == [950, 3500]


@pytest.mark.parametrize(
    "data", [b"a,b\n3.500,1\n2.125,2", b"a,b\n3.500,1\n0.125,2", b"a b\n3.500 1"]
)
def test_ordinary_three_decimals_are_read(data):
    table = open_table(data)
    assert (table.frame["a"][0], table.notes) == (3.5, [])


@pytest.mark.parametrize(
    ("cell", "separator", "value", "taken"),
    [
        ("3.500", "\t", 3.5, "decimals"),
        ("1,234", ";", 1.234, "decimals"),
        ("1,234", ",", 1234, "thousands"),
    ],
)
def test_a_guess_is_noted(cell, separator, value, taken):
    dataset = read_dataset(text([cell, cell.replace("3", "4")], separator))
    assert dataset.features["amount"][0] == value
    assert any(f"read as marking {taken}" in note for note in dataset.notes)


def test_bounds_are_values():
    cells = ["<1", ">20", "30+", "≥ 40", "<=0.5", *map(str, range(2, 12))]
    assert amounts(text(cells))[:5] == [1, 20, 30, 40, 0.5]
    assert amounts(text(["<5", ">5", "<5"]))[:2] == ["<5", ">5"]


def test_a_unit_that_all_the_numbers_share_is_read():
    cells = [f"{number}.5 kg" for number in range(12)]
    assert amounts(text(cells))[:2] == [0.5, 1.5]
    assert amounts(text(cells[:3]))[:2] == cells[:2]


def test_numbers_split_at_their_decimal_commas_are_noted():
    assert '"-0,44"' in open_table(b"3,62,-0,44,0\n4,54,-1,46,1").notes[0]
    assert '"3,05"' in open_table(b"3,05,1,44,0\n4,54,1,06,1").notes[0]
    assert not open_table(b"3,02134,0,0\n4,10001,0,1", Layout(header=False)).notes
