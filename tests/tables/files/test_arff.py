import pandas as pd
import pytest

from banknote_lab.errors import InputError
from banknote_lab.tables.export import to_csv
from banknote_lab.tables.reading import open_table, read_dataset, read_table

HEAD = """% About
@RELATION 'two words' % and a comment
@attribute a numeric [0, 9]
@attribute\t'the note'\tstring
@attribute c{x, 'y, z', 50%} % the label
@data
"""


def rows(body):
    frame = read_table((HEAD + body).encode())
    assert list(frame) == ["a", "the note", "c"]
    return frame.astype(object).where(pd.notna(frame), None).to_numpy().tolist()


@pytest.mark.parametrize(
    "line",
    [
        "1.5,w,x",
        "1.5\tw\tx",
        " 1.5 , 'w' ,\"x\" ",
        "1.5 w x",
        "1.5,w,x % it's checked, twice",
        "1.5,w,x% checked",
        "1.5,w,'x'%checked",
        "1.5,w,x,{0.5}",
        "1.5\tw\tx {2} % heavy",
        "{0 1.5, 1 w}",
        "{1 'w',0 1.5,2 x}, {3}",
    ],
)
def test_every_spelling_of_a_row_reads_the_same(line):
    assert rows(f"{line}\n" * 2) == [[1.5, "w", "x"]] * 2


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"'it\'s 5 % {1}, \"so\"'", 'it\'s 5 % {1}, "so"'),
        (r'"a\tb\\c\%\u00e9\101"', "a\tb\\c%éA"),
        ("O'Neil", "O'Neil"),
        ("?", None),
        ("", None),
    ],
)
def test_quotes_escapes_and_gaps(written, meant):
    assert rows(f"1,{written},'y, z'\n2,{written},50%\n") == [[1, meant, "y, z"], [2, meant, "50%"]]


def test_lines_are_counted_and_weights_are_noted():
    table = open_table((HEAD + "?,w,x,{2}\n\n% remark\n{1 v}\n").encode())
    assert to_csv(table.frame) == b"a,the note,c\n,w,x\n0,v,x\n"
    assert table.lines.tolist() == [7, 10]
    assert table.notes == ["Ignored the weights of 1 row (line 7)."]


def test_a_point_always_marks_decimals():
    body = "70.001,w,x\n950,v,50%\n12.480,v,x\n" * 10
    assert read_dataset((HEAD + body).encode()).features["a"].tolist()[:2] == [70.001, 950]


def test_ragged_rows_are_treated_as_in_csv():
    body = "1,w,x\n2,v,50%\n" * 10 + "3,w,x,\n4,,w,x\n5,w\n"
    arff = open_table((HEAD + body).encode())
    csv = open_table(("\n" * 5 + "a,the note,c\n" + body).encode())
    assert to_csv(arff.frame) == to_csv(csv.frame)
    assert arff.notes == csv.notes and arff.lines[arff.unsplit].tolist() == [28]
    with pytest.raises(InputError, match="Many rows"):
        rows("1,w,x,y\n" * 5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + "1,w,x\n1,w,z\n", 'Line 8 .* "z", but the attribute "c" does not declare'),
        (HEAD + "one,w,x\n", 'Line 7 .* "one", but the attribute "a" is numeric'),
        (HEAD + "{3 x}\n", "Line 7 .* attribute 3"),
        (HEAD + "{0 1, 1\n", "Line 7 .* sparse"),
        (HEAD.replace("string", "relational"), 'Line 4 .* "relational"'),
        (HEAD.replace("@data\n", ""), "no @data"),
        (HEAD.replace("50%", "a{b"), "Line 5 .* needs quotes"),
        (HEAD, "no rows"),
    ],
)
def test_a_fault_names_its_line(text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(text.encode())
