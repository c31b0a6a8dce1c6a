import numpy as np
import pandas as pd
import pytest

from banknote_lab.errors import InputError
from banknote_lab.tables.export import to_csv
from banknote_lab.tables.reading import Layout, open_table, read_dataset, read_table


def rows(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "names", "values"),
    [
        ("1.5,2,3", None, [[1.5, 2, 3]]),
        ("1,2,3,4", None, [[1, 2, 3, 4]]),
        ("1,2,3,4\n3.5,8.5,1.5,0.5", None, [[1, 2, 3, 4], [3.5, 8.5, 1.5, 0.5]]),
        ("1.5,,,", None, [[1.5, None, None, None]]),
        ("1,5;2,5", None, [[1.5, 2.5]]),
        ("1,5;a;b", None, [[1.5, "a", "b"]]),
        ("3,62 8,66 -2,8", None, [[3.62, 8.66, -2.8]]),
        ("  1.5   2\t\t3 \n 4 5  6\n", None, [[1.5, 2, 3], [4, 5, 6]]),
        ("31 Jan 2024,Paris,5", None, [["31 Jan 2024", "Paris", 5]]),
        ("Smith, John;Paris;5", None, [["Smith, John", "Paris", 5]]),
        ('1, "a, b", 2\n3, "c", 4', None, [[1, "a, b", 2], [3, "c", 4]]),
        ('"a  b" 1\nc 2', None, [["a  b", 1], ["c", 2]]),
        ("1.5\n2.5", None, [[1.5], [2.5]]),
        ("size\n1.5\n2.5", ["size"], [[1.5], [2.5]]),
        ("the size\n1.5\n2.5", ["the size"], [[1.5], [2.5]]),
        ("a,b\n1,2", ["a", "b"], [[1, 2]]),
        ("a|b\r1|2\r3|4\r", ["a", "b"], [[1, 2], [3, 4]]),
        ("\ufeffa\tb\r\n1\t\r\n3\t4\n", ["a", "b"], [[1, None], [3, 4]]),
        ('a,b\n"1,5","2,25"', ["a", "b"], [[1.5, 2.25]]),
        ("colour,size\nred,small", ["colour", "size"], [["red", "small"]]),
        (" a , a ,,b,\n1,2,3,4,", ["a", "a (2)", "column 3", "b"], [[1, 2, 3, 4]]),
        ("a,b\n1,2,\n3,4,", ["a", "b"], [[1, 2], [3, 4]]),
        ("a,b,\n1,2\n3,4", ["a", "b"], [[1, 2], [3, 4]]),
        ("a,b\nx,y\n1,2", ["a", "b"], [["x", "y"], ["1", "2"]]),
        ("a,b\n1,2\nx,y", ["a", "b"], [["1", "2"], ["x", "y"]]),
        ("a,b\n1,2\n,\n3,4\n\n", ["a", "b"], [[1, 2], [None, None], [3, 4]]),
        ("a,b\n1,2\n,\n,\n", ["a", "b"], [[1, 2]]),
        ("a,b\n,\n", ["a", "b"], [[None, None]]),
        ("sep=;\na;b\n1;2", ["a", "b"], [[1, 2]]),
        ("Report\nBy,me\n\na,b\n1,2", ["a", "b"], [[1, 2]]),
        ("Notes, 2024\n1,2,3\n4,5,6", None, [[1, 2, 3], [4, 5, 6]]),
        ("2024,,\na,b,c\n1,2,3", ["a", "b", "c"], [[1, 2, 3]]),
        ("Size,,Other\na,b,c\n(mm),(mm),kg\n1,2,3", ["a", "b", "c"], [[1, 2, 3]]),
        ("# a b\n1 2\n3 4", ["a", "b"], [[1, 2], [3, 4]]),
        ("# a,b\n1,2\n3,4", ["a", "b"], [[1, 2], [3, 4]]),
        ("# one, two\na,b\n1,2\n# three, four\n3,4\n5,6", ["a", "b"], [[1, 2], [3, 4], [5, 6]]),
        (
            "a b c\n1 2 3\n% two words\n4 5 6\n7 8 9",
            ["a", "b", "c"],
            [[1, 2, 3], [4, 5, 6], [7, 8, 9]],
        ),
        ("#,name\n1,x\n2,y", ["#", "name"], [[1, "x"], [2, "y"]]),
        ("0,1,2\n1.5,2.5,3.5", ["0", "1", "2"], [[1.5, 2.5, 3.5]]),
        ("name,2023,2024\nx,1.5,2\ny,2.5,7", ["name", "2023", "2024"], None),
        ('a,b\n"1,2";;\n"3,4";;', ["a", "b"], [[1, 2], [3, 4]]),
        ('size\n"1,5"\n"2,5"', ["size"], [[1.5], [2.5]]),
        ('"a" "b"\n"1" 5 x\n"2" 6 y\n"3" 6 y', ["column 1", "a", "b"], None),
        ("```csv\na,b\n1,2\n```", ["a", "b"], [[1, 2]]),
        ("a,b\n1,2\na,b\n3,4", ["a", "b"], [[1, 2], [3, 4]]),
        ("n,b\nx,1\ny,2\nz,4\nTotal,7", ["n", "b"], [["x", 1], ["y", 2], ["z", 4]]),
        ('"a,b"\n"1,""x"""\n', ["a", "b"], [[1, "x"]]),
    ],
)
def test_short_files_are_read_cell_for_cell(text, names, values):
    frame = read_table(text.encode())
    assert list(frame) == (names or [f"column {i + 1}" for i in range(len(values[0]))])
    if values:
        assert rows(frame) == values


def test_rising_numbers_can_be_names(notes, csv):
    names = ["400.5", "402", "403.5", "405", "sick"]
    assert list(read_table(csv(notes.set_axis(names, axis=1)))) == names


def test_the_frame_keeps_what_the_file_says():
    text = (
        b"code,account,phone,count,size,label\n"
        b"007,1234567890123456789,+4412345,3,1.5,None\n"
        b"010,1234567890123456788,+4412346,,oops,NA\n"
    )
    assert to_csv(read_table(text)) == text


def test_a_late_fraction_word_or_code_is_not_lost():
    body = b"a,b,c\n" + b"1,1.5,7\n" * 3_000
    frame = read_table(body + b"1.5,nan,007\n")
    assert frame.iloc[-1].tolist() == [1.5, "nan", "007"]


def test_the_frame_can_be_edited():
    frame = read_table(b"a,b,c\n1.5,2,x\n")
    frame.loc[0] = [2.5, 3, "y"]
    assert rows(frame) == [[2.5, 3, "y"]]


def test_lines_count_titles_blanks_comments_and_breaks():
    table = open_table(b'Title\n\na,b,c\n1,"x\ny",2\n\n# remark\n3,z,4\n5,z\n6,z,7\n')
    assert table.layout == Layout("utf-8", ",", ".", True, 2)
    assert table.lines.tolist() == [4, 8, 9, 10]
    assert rows(table.frame)[2] == [5, "z", None]
    assert table.notes == [
        "Skipped 1 line above the table (line 1).",
        "Found 1 row with line breaks inside quotes (line 4).",
        "Skipped 1 line of other text (line 7).",
        "Found 1 row with fewer than 3 values, and left the last empty (line 9).",
        "Skipped 1 blank line (line 6).",
    ]


def test_a_row_with_too_many_values_is_kept_whole_and_not_trained_on(shop, csv):
    lines = csv(shop[shop.columns[::-1]]).splitlines()
    lines[5] = b"bad,Rome,1,200.5,3.5"
    data = b"\n".join(lines)
    assert rows(read_table(data))[4] == ["bad,Rome,1,200.5,3.5", None, None, None]
    dataset = read_dataset(data)
    assert dataset.features["width"].tolist() == shop["width"].drop(4).tolist()
    assert "line 6" in dataset.notes[0]


def test_a_file_that_ends_within_a_row_says_so(shop, csv):
    dataset = read_dataset(csv(shop)[:-14])
    assert len(dataset.labels) == 39
    assert any("cut short" in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("utf-8", "Größe"),
        ("utf-8-sig", "Größe"),
        ("utf-16", "Größe"),
        ("cp1252", "Größe"),
        ("cp1251", "Дисперсия изображения"),
        ("cp932", "ながさの種類"),
    ],
)
def test_encodings_are_found(shop, csv, encoding, word):
    table = open_table(csv(shop.rename(columns={"width": word})).decode().encode(encoding))
    assert table.frame[word].tolist() == shop["width"].tolist()
    assert any(word in note for note in table.notes) == encoding.startswith("cp")


@pytest.mark.parametrize("word", ["€", "№", "Ω", "Δx", "да"])
def test_utf_8_is_never_taken_for_an_older_encoding(word):
    text = f"x,{word}\n" + "".join(f"{row}.5,{row % 7}\n" for row in range(60))
    assert list(read_table(text.encode())) == ["x", word]


def test_every_part_of_the_layout_can_be_corrected():
    data = "x y\n10;20\n1,234;Łódź\n".encode("cp1250")
    layout = Layout("cp1250", ";", ".", True, 1)
    table = open_table(data, layout)
    assert table.layout == layout
    assert table.frame.to_dict("list") == {"10": ["1,234"], "20": ["Łódź"]}
    assert rows(read_table(b"a,b\n1,2", header=False)) == [["a", "b"], ["1", "2"]]


@pytest.mark.parametrize(
    ("data", "layout", "cause"),
    [
        (b"", {}, "empty"),
        (b"\xef\xbb\xbf \r\n", {}, "empty"),
        (b",,\n,,\n", {}, "no values"),
        (b"a,b,c\n", {}, "header but no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, {}, "an image"),
        (bytes(500), {}, "binary"),
        (b"%PDF-1.7\n", {}, "PDF"),
        (b"<!DOCTYPE html>\n<html>", {}, "HTML"),
        (b'[{"a": 1, "b": 2}]', {}, "JSON"),
        (b"a,b,class\n" + b"1,5,2,5,0\n" * 9, {}, "3 names, but the rows have 5"),
        (b'a,b\n1,x\n2,"y\n3,z\n4,z\n', {}, "line 3 is never closed"),
        (b"a,b\n" + b"1,2\n1,2\n1,2\n1,2,3\n" * 9, {}, "Many rows"),
        (b"a,b\n1,\xe9", {"encoding": "utf-8"}, "not utf-8"),
        (b"a,b\n1,2", {"encoding": "rot13"}, "no text encoding"),
        (b"a,b\n1,2", {"separator": "ab"}, "separator"),
        (b"a,b\n1,2", {"skip_lines": 9}, "lines to skip"),
    ],
)
def test_refusals_name_their_cause(data, layout, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data, **layout)


def test_paths_give_their_name_or_the_reason_they_cannot_be_read(tmp_path):
    (tmp_path / "my notes.CSV").write_text("a,b\n1,2\n")
    assert open_table(tmp_path / "my notes.CSV").name == "my notes.CSV"
    for path in (tmp_path / "gone.csv", str(tmp_path)):
        with pytest.raises(InputError, match="Cannot open"):
            read_table(path)


def test_floats_are_correctly_rounded_in_every_layout(csv):
    values = np.random.default_rng(0).normal(size=(300, 2)) * 10.0 ** np.arange(-150, 150)[:, None]
    frame = pd.DataFrame(values, columns=["a", "b"])
    for options in ({}, {"sep": ";", "decimal": ","}, {"sep": " "}):
        for ending in (b"", b"End\n"):
            assert (read_table(csv(frame, **options) + ending).to_numpy() == values).all()


@pytest.mark.parametrize("separator", ["\t", ";", ",", "|"])
@pytest.mark.parametrize("written", ["4{:03}.5 kg", "4{:03}.5 €", "4 {:03}.5"])
def test_a_space_within_every_cell_of_a_column_separates_nothing(separator, written):
    rows = [(written.format(n * 37 % 101), str(20 + n % 7), "ab"[n % 2]) for n in range(300)]
    text = "\n".join(map(separator.join, [("load", "age", "label"), *rows]))
    features = read_dataset(text.encode()).features
    assert list(features) == ["load", "age"]
    assert features["load"][1] == 4037.5
