import pandas as pd
from playwright.sync_api import expect

from banknote_lab.hosting.limits import MEMORY_VARIABLE
from benchmarks.driver import serve
from benchmarks.samples import write_table


def test_the_reading_is_shown_and_can_be_corrected(with_loans):
    visitor = with_loans
    visitor.sees('Left out "id"')
    expect(visitor.field("Name for Yes")).to_have_count(0)
    visitor.unfold("was read")
    assert ["housing", "category"] in [row[:2] for row in visitor.cells()]
    expect(visitor.field("Name for Yes")).to_have_value("Yes")
    visitor.type("Name for Yes", "Lost")
    visitor.sees("Run 2")
    visitor.go("Evaluate")
    visitor.sees("rows of Lost")
    visitor.go("Data")
    visitor.choose("Correct a column", "shoe size")
    visitor.choose("Read it as", "ignore")
    visitor.sees("Run 3")
    visitor.sees("3 features")
    visitor.choose("Correct a column", "housing")
    visitor.choose("Read it as", "number")
    expect(visitor.main.get_by_text("Not changed.")).to_be_in_viewport()
    expect(visitor.field("Name for Yes")).to_have_value("Lost")


def test_an_unclear_label_is_one_tap_away(visit, url, tmp_path):
    rows = [
        f"{n % 7}.5,{'yn'[n % 2]},{'yn'[n % 3 == 0]},{'yn'[n % 5 < 2]},{n}.1" for n in range(90)
    ]
    (tmp_path / "survey.csv").write_text("\n".join(["hours,smokes,drives,cooks,score", *rows]))
    visitor = visit(f"{url}/data")
    visitor.press("Your file")
    visitor.upload(tmp_path / "survey.csv")
    visitor.sees("Banknotes stays in use")
    visitor.press("drives")
    visitor.sees("survey.csv was read: label drives")


def test_a_failed_upload_changes_nothing(with_loans, tmp_path):
    (tmp_path / "empty.csv").write_text("\n")
    with_loans.upload(tmp_path / "empty.csv")
    with_loans.sees("The file is empty")
    with_loans.press("Discard this file")
    with_loans.sees("How loans.csv was read")
    with_loans.go("Evaluate")
    with_loans.sees("loans.csv, 600 rows · Run 2")


def test_with_three_classes_one_is_taken_against_the_rest(visit, url, tmp_path):
    rows = [f"{(n * 7) % 11 + n % 3 * 9}.5,{('ash', 'elm', 'oak')[n % 3]}" for n in range(60)]
    (tmp_path / "trees.csv").write_text("\n".join(["girth,class", *rows]))
    visitor = visit(f"{url}/data")
    visitor.press("Your file")
    visitor.upload(tmp_path / "trees.csv")
    visitor.unfold("was read")
    visitor.choose("Tell apart", "oak against the rest")
    visitor.sees("Run 3")
    visitor.go("Evaluate")
    visitor.sees("rows of oak")
    visitor.go("Data")
    visitor.choose("Tell apart", "All classes")
    visitor.sees("Run 2")


def test_a_whole_file_is_classified(with_loans, tmp_path):
    new = tmp_path / "new.csv"
    new.write_text("ref;housing;debt;income;shoe size\n=1+1;rent;30;35,5;40\nb;own;20;;41\n")
    with_loans.go("Classify")
    with_loans.tab("A whole file")
    with_loans.upload(new)
    with_loans.sees("1 called defaulted = No and 1 called defaulted = Yes")
    table = pd.read_csv(with_loans.download("Download the results"), keep_default_na=False)
    assert table["ref"].tolist() == ["'=1+1", "b"]
    assert table["prediction"].tolist() == ["Yes", "No"]


def test_names_stay_text_on_every_page(visit, url, loans_file, tmp_path):
    image, link = f"![i]({url}/planted)", f"<a href='{url}/planted'>x</a>"
    table = pd.read_csv(loans_file).rename(columns={"income": image, "debt": link})
    table["defaulted"] = table["defaulted"].map({"Yes": "[y](planted)", "No": "<img src=planted>"})
    path = tmp_path / "![f](planted).csv"
    table.to_csv(path, index=False)
    visitor = visit(f"{url}/data")
    visitor.press("Your file")
    visitor.upload(path)
    for page in ("Data", "Home", "Evaluate", "Compare", "Inside", "Train", "Classify"):
        visitor.go(page)
        if page == "Classify":
            visitor.press("[y](planted)")
        if page not in ("Home", "Inside"):
            visitor.sees(path.name)
        for tab in [None, *reversed(visitor.main.get_by_role("tab").all())]:
            if tab and tab.is_visible():
                visitor.click(tab)
            planted = visitor.main.locator("img[src*=planted], a[*|href*=planted]")
            assert planted.count() == 0, page
    visitor.sees(image)


def test_no_visitor_sees_anothers_table(with_loans, visit, url):
    other = visit(with_loans.page.url)
    other.sees("which is not here")
    other.press("Banknotes")
    other.press("Your file")
    for page in ("Data", "Compare", "Classify", "Train"):
        other.go(page)
        other.sees("Banknotes, 1,372 rows · Run 1")
        assert "loans" not in other.page.content()
        assert "defaulted" not in other.page.content()


def test_the_budget_is_shared_and_a_visitor_who_left_frees_theirs(visit, tmp_path):
    path = write_table(tmp_path / "large.csv", 50_000)

    def upload(visitor):
        visitor.press("Your file")
        visitor.upload(path)

    with serve(environment={MEMORY_VARIABLE: "36"}) as server:
        first, second = visit(f"{server.url}/data"), visit(f"{server.url}/data")
        upload(first)
        first.sees("Run 2", 60)
        upload(second)
        second.sees("the memory budget is 36 MB")
        first.page.goto("about:blank")
        second.upload(path)
        second.sees("Run 2", 60)
