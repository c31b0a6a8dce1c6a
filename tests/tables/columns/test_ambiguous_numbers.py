import pytest

from banknote_lab.errors import InputError
from banknote_lab.tables.reading import Layout, open_table, read_table


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (b"age;balance\n40;3.500\n41;950", 2),
        (b"age;balance\n40;3.500\n41;61.251", 2),
        (b"age,balance\n41,950\n40,3.500", 3),
        (b"age\tbalance\n41\t950\n40\t3.500", 3),
        (b"age;balance\n" + b"41;950\n" * 2_000 + b"40;3.500", 2_002),
    ],
    ids=range(5),
)
def test_a_point_that_may_mark_thousands_is_asked_about(data, line):
    with pytest.raises(InputError, match=f'"3.500" on line {line} .* decimal mark'):
        read_table(data)
    assert 3.5 in read_table(data, decimal=".")["balance"].tolist()
    assert "3.500" in read_table(data, decimal=",")["balance"].tolist()


def test_text_in_a_sheet_is_asked_about_too(xlsx):
    with pytest.raises(InputError, match="thousands"):
        read_table(xlsx(a=[["age", "balance"], [40, "3.500"], [41, 950]]))


@pytest.mark.parametrize(
    "data",
    [b"a,b\n3.500,1\n2.125,2", b"a,b\n3.500,1\n0.125,2", b"a;b\n3.500;0.5\n950;2", b"a b\n3.500 1"],
)
def test_ordinary_three_decimals_are_read(data):
    table = open_table(data)
    assert (table.frame["a"][0], table.notes) == (3.5, [])


def test_between_tabs_the_doubt_is_noted():
    assert "thousands" in open_table(b"a\tb\n3.500\t1\n2.125\t2").notes[0]


def test_numbers_split_at_their_decimal_commas_are_noted():
    assert '"-0,44"' in open_table(b"3,62,-0,44,0\n4,54,-1,46,1").notes[0]
    assert '"3,05"' in open_table(b"3,05,1,44,0\n4,54,1,06,1").notes[0]
    assert not open_table(b"3,02134,0,0\n4,10001,0,1", Layout(header=False)).notes
