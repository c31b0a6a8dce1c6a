import datetime
import gzip
import io
import zipfile
from decimal import Decimal

import pandas as pd
import pytest
import xlwt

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
    for sheet, cause in (("Blank", "is empty"), ("Gone", "no sheet")):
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
    assert dataset.classes == ("outcome = False", "outcome = True")


def test_arff_gaps_dates_and_sparse_rows():
    head = (
        b'@relation r\n@attribute a numeric\n@attribute d date "yyyy"\n@attribute c {x,y}\n@data\n'
    )
    table = open_table(head + b"?,2024,y\n% remark\n{1 2023}\n")
    assert to_csv(table.frame) == b"a,d,c\n,2024,y\n0,2023,x\n"
    assert table.lines.tolist() == [6, 8]
    with pytest.raises(InputError, match=r"Line 6 .* does not declare"):
        read_table(head + b"1,2024,z\n")
