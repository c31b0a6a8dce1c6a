import bz2
import datetime
import gzip
import io
import lzma
import pickle
import zipfile
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pytest
import xlwt
from PIL import Image

from banknote_lab.errors import InputError
from banknote_lab.tables.export import to_csv
from banknote_lab.tables.reading import Layout, open_table, read_dataset, read_table, sheet_names


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def xls(frame):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("data")
    for row, cells in enumerate([list(frame), *frame.to_numpy(object).tolist()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(file)
    return file.getvalue()


def arff(frame):
    head = "% About\n@RELATION the shop\n@attribute width real\n@attribute\t'income'\tINTEGER\n"
    head += "@attribute city string\n@attribute outcome {good, bad}\n@data\n"
    return (head + frame.to_csv(index=False, header=False, quoting=2, quotechar="'")).encode()


@pytest.fixture
def files(shop, csv, xlsx):
    return {
        "xlsx": xlsx(data=shop),
        "xls": xls(shop),
        "parquet": shop.to_parquet(),
        "delta parquet": shop.to_parquet(
            use_dictionary=False, column_encoding={"city": "DELTA_LENGTH_BYTE_ARRAY"}
        ),
        "arff": arff(shop),
        "gzip": gzip.compress(csv(shop)),
        "zip": zipped({"a/shop.data": csv(shop), "shop.names": "x", "__MACOSX/._shop.data": "x"}),
        "zip of text": zipped({"shop.txt": csv(shop), "README.txt": "About", "Index": "x"}),
        "zip of xlsx": zipped({"shop.xlsx": xlsx(data=shop)}),
    }


def test_every_format_gives_the_same_dataset(files, shop, csv):
    expected = read_dataset(csv(shop))
    assert expected.features["income"].tolist() == shop["income"].tolist()
    assert {kind: read_dataset(data).digest for kind, data in files.items()} == dict.fromkeys(
        files, expected.digest
    )


def test_files_that_are_cut_short_say_so(files):
    assert "cut short" in open_table(files.pop("arff")[:-12]).notes[-1]
    for data in files.values():
        with pytest.raises(InputError, match="cut short"):
            read_table(data[: len(data) * 2 // 3])


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"train.csv": "a", "test.csv": "b"}, '"train.csv" and "test.csv"'),
        ({"photo.png": "a"}, "no table"),
        ({"mimetype": "a", "content.xml": "b"}, "not an xlsx"),
    ],
)
def test_a_zip_must_hold_one_table(members, cause):
    with pytest.raises(InputError, match=cause):
        read_table(zipped(members))


def test_the_sheet_with_the_table_is_taken_and_others_can_be_chosen(shop, xlsx):
    data = xlsx(About=[["Read me"]], Data=shop, More=[["a", "b"], [1, 2]], Blank=[])
    table = open_table(data)
    assert table.layout == Layout(decimal=".", header=True, skip_lines=0, sheet="Data")
    assert table.sheets == sheet_names(data) == ("About", "Data", "More", "Blank")
    assert read_table(data, sheet="More").to_dict("list") == {"a": [1], "b": [2]}
    for sheet, cause in (("Blank", 'Sheet "Blank": It is empty'), ("Gone", "no sheet")):
        with pytest.raises(InputError, match=cause):
            read_table(data, sheet=sheet)


def test_only_workbooks_have_sheets(files, tmp_path):
    for source in (files["zip"], files["xlsx"][:500], b"", tmp_path / "gone"):
        assert sheet_names(source) == ()


def test_a_sheet_is_laid_out_like_text(xlsx):
    day = datetime.date(2024, 1, 31)
    rows = [
        ["Title"],
        [],
        ["code", "account", "size", "typed", "seen", "paid"],
        ["007", 123456789012, 2.125, "1,5", day, True],
        [],
        ["010", 123456789013, "#DIV/0!", "2,125", day, False],
    ]
    table = open_table(xlsx(data=[[], *([None, *row] for row in rows)]))
    assert table.lines.tolist() == [5, 7]
    assert table.layout.skip_lines == 3
    assert to_csv(table.frame).decode().splitlines() == [
        "code,account,size,typed,seen,paid",
        '007,123456789012,"2,125",1.5,2024-01-31,True',
        "010,123456789013,#DIV/0!,2.125,2024-01-31,False",
    ]


def test_parquet_columns_of_any_type_are_read(shop):
    frame = shop.assign(
        count=pd.array([None, *[1, 5, 9] * 13], "Int64"),
        price=[Decimal("1.50"), Decimal("2.25"), Decimal("7"), Decimal("7")] * 10,
        seen=pd.date_range("2024-01-01", periods=40, tz="UTC"),
        tags=[[row] for row in range(40)],
        outcome=shop["outcome"] == "bad",
    ).set_axis([f"row {row}" for row in range(40)])
    dataset = read_dataset(frame.to_parquet())
    assert list(dataset.features) == ["width", "income", "city", "count", "price"]
    assert dataset.features.loc[1, ["count", "price"]].tolist() == [1, 2.25]
    assert dataset.classes == ("False", "True")


def test_the_index_of_a_parquet_file_is_no_column(shop):
    shuffled = shop.sample(30, random_state=0)
    for frame in (shuffled, shuffled.set_index(shuffled.index * 7, append=True)):
        assert list(read_table(frame.to_parquet())) == list(shop)
    named = shop.set_index("income").to_parquet()
    assert list(read_table(named)) == ["income", "width", "city", "outcome"]
    assert list(read_dataset(named).features) == ["width", "city"]


def test_numbers_that_a_sheet_stores_as_numbers_are_never_thousands(shop, xlsx):
    sizes = [2.125, 950, 70.001, 12.48, 735] * 8
    for typed in (["1.500", "950"], ["1,500", "950"], ["1.500,25", "950"], ["v1.234", "v2"]):
        book = xlsx(a=shop.assign(width=sizes, income=[55.125, 950] * 20, city=typed * 20))
        features = read_dataset(book, roles={"city": "ignore"}).features
        assert (features["width"].tolist(), features["income"][0]) == (sizes, 55.125)


@pytest.mark.parametrize("rows", [3, 40])
def test_a_glossary_never_beats_the_data(xlsx, rows):
    names = [f"probe_{number}" for number in range(25)]
    data = [names, *([row + place / 4 for place in range(25)] for row in range(rows))]
    glossary = [
        ["No.", "Field", "Type"],
        *([n, name.upper(), "real"] for n, name in enumerate(names)),
    ]
    terms = [["Term", "Meaning"], *([f"Term {number}", "Some words"] for number in range(60))]
    assert open_table(xlsx(Sheet1=glossary, Codebook=terms, Sheet3=data)).layout.sheet == "Sheet3"


def test_a_summary_or_a_longer_sheet_does_not_beat_the_first_table(shop, xlsx):
    summary = [["Paris", "New York", "Rome"], *[[1, 2, 3]] * 30]
    book = xlsx(First=shop, Summary=summary, More=pd.concat([shop] * 3))
    assert open_table(book).layout.sheet == "First"


def test_errors_and_notes_name_the_sheet(shop, xlsx):
    with pytest.raises(InputError, match=r'^Sheet "Few": '):
        read_dataset(xlsx(Few=shop[:5]))
    book = xlsx(Shop=shop, Other=[["a"]])
    assert 'the sheet "Shop"' in open_table(book, Layout(sheet="Shop")).notes[0]
    with pytest.raises(InputError, match=r'^Sheet "Shop": The file has no values'):
        read_table(book, skip_lines=100)


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("layout", [{}, {"encoding": "cp1252"}])
def test_other_kinds_of_file_are_named_and_not_blamed_on_their_encoding(shop, csv, layout):
    picture, noise = Image.new("RGB", (9, 9), "teal"), np.random.default_rng(0).bytes(5_000)
    kinds = {
        "an image": [
            written(partial(picture.save, format=kind))
            for kind in ("png", "jpeg", "gif", "bmp", "tiff", "webp")
        ],
        "a PDF": [written(partial(picture.save, format="pdf"))],
        "a Stata file": [written(partial(shop.to_stata, version=v)) for v in (114, 118)],
        "an SPSS file": [b"$FL2@(#) IBM SPSS STATISTICS" + noise],
        "an archive other than zip": [lzma.compress(csv(shop)), bz2.compress(csv(shop))],
        "binary": [noise, pickle.dumps(shop), written(shop.to_feather), np.arange(99).tobytes()],
    }
    for kind, contents in kinds.items():
        for content in contents:
            with pytest.raises(InputError, match=f"^The file is {kind}, ") as refusal:
                read_table(content, **layout)
            assert "encoding" not in str(refusal.value)


def test_wide_text_is_not_taken_for_binary(shop, csv):
    text = csv(shop.rename(columns={"width": "ширина"})).decode()
    for encoding in ("utf-16-le", "utf-16-be", "utf-32"):
        assert next(iter(read_table(text.encode(encoding), encoding=encoding))) == "ширина"
    with pytest.raises(InputError, match="encoding"):
        read_table(text.encode("utf-32"), encoding="cp1251")
