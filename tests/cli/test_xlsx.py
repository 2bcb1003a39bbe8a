"""Reading Excel workbooks."""
import datetime
import zipfile

import pytest
import xlsxwriter

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def write_book(assay, sheets, corner=(0, 0), **options):
    with xlsxwriter.Workbook(assay.folder / "t.xlsx", options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for r, row in enumerate(rows, corner[0]):
                for c, cell in enumerate(row, corner[1]):
                    value, style = cell if isinstance(cell, tuple) else (cell, None)
                    sheet.write(r, c, value, style and book.add_format({"num_format": style}))


def write_raw(assay, sheet_data, strings="", before=""):
    with zipfile.ZipFile(assay.folder / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/one.xml",
                      f"{before}<x:worksheet xmlns:x='x'><x:sheetData>{sheet_data}</x:sheetData>"
                      "</x:worksheet>")
        book.writestr("xl/strings.xml", f"<sst>{strings}</sst>")
        book.writestr("xl/workbook.xml", f"<workbook xmlns:r='{RELATIONS}'><sheets>"
                      "<sheet name='One' r:id='a'/></sheets></workbook>")
        book.writestr("xl/_rels/workbook.xml.rels", "<Relationships>"
                      f"<Relationship Id='a' Type='{RELATIONS}/worksheet'"
                      " Target='/xl/worksheets/one.xml'/>"
                      f"<Relationship Id='b' Type='{RELATIONS}/sharedStrings'"
                      " Target='strings.xml'/></Relationships>")


@pytest.mark.parametrize("options", [{}, {"date_1904": True}, {"constant_memory": True}])
def test_cells_read_as_excel_shows_them(assay, options):
    cells = {
        "text": ("a & <b>\r\n_x0041_", "a & <b>\r\n_x0041_"),
        "integer": (42, "42"),
        "decimal": (1.1 * 3, "3.3"),
        "small": (0.00001, "0.00001"),
        "code": ((501, "00000"), "00501"),
        "money": ((1234.5, '[Red]#,##0.00 "dollars"'), "1234.5"),
        "flag": (True, "TRUE"),
        "date": ((datetime.date(2021, 4, 3), 14), "2021-04-03"),
        "month": ((datetime.date(1904, 3, 1), "mmm yy"), "1904-03-01"),
        "moment": ((datetime.datetime(2021, 4, 3, 23, 59, 59, 500000), "d/m/yyyy h:mm"),
                   "2021-04-03 23:59:59.5"),
        "time": ((datetime.time(9, 30), "h:mm AM/PM"), "09:30:00"),
        "duration": ((5.5, "[h]:mm"), "132:00:00"),
    }
    write_book(assay, {"S": [list(cells), [cell for cell, _ in cells.values()]]}, **options)
    assay("profile", "t.xlsx")
    assert dict(zip(assay.columns(), assay.cells()[0])) == {
        name: shown for name, (_, shown) in cells.items()}


def test_dates_around_excel_s_false_leap_day_of_1900_are_right(assay):
    write_book(assay, {"S": [["d"], [(1, 14)], [(59, 14)], [(61, 14)]]})
    assay("profile", "t.xlsx")
    assert assay.cells() == [("1900-01-01",), ("1900-02-28",), ("1900-03-01",)]


def test_every_sheet_or_a_chosen_one_is_loaded(assay):
    write_book(assay, {"Spare": [], "Q 1": [["a"], [1]], "Q2": [["a", "b"], [2, 3]], "Last": []})
    assay("profile", "t.xlsx")
    assay("profile", "t.xlsx", "--sheet", "q2")
    assert assay.sql("SELECT dataset, version FROM assay_snapshots ORDER BY snapshot_id") == [
        ("t.Q 1", 1), ("t.Q2", 1), ("t.Q2", 2)]
    assay("profile", "t.xlsx", "--as", "both")
    assert assay.sql("SELECT * FROM both") == [(1, None), (2, 3)]
    assert "Did you mean" in assay("profile", "t.xlsx", "--sheet", "Q3", exit=2).stderr
    assert "empty" in assay("profile", "t.xlsx", "--sheet", "Spare", exit=2).stderr


@pytest.mark.parametrize("count", [2, 3000])
def test_titles_margins_gaps_and_totals_are_ignored(assay, count):
    rows = [[f"item {n}", 2, "note" if n % 2 else None] for n in range(count)]
    write_book(assay, {"S": [["Stock"], [], ["item", "qty", "note"], *rows, [],
                             ["Total", 2 * count]]}, corner=(1, 2))
    assay("profile", "t.xlsx")
    assert assay.sql("SELECT * FROM t") == list(map(tuple, rows))
    assert assay.skipped() == [(2, "\t\tStock", False),
                               (count + 6, f"\t\tTotal\t{2 * count}", False)]


def test_formulas_errors_and_rich_text_are_read_as_shown(assay):
    write_raw(assay, "<row><c t='s'><v>0</v></c><c t='inlineStr'><is><t>b</t></is></c></row>"
              "<row><c><f>1+1</f><v>2</v></c><c t='str'><f>A1</f><v>text</v></c></row>"
              "<row><c t='e'><f>1/0</f><v>#DIV/0!</v></c><c t='d'><v>2021-04-03</v></c></row>"
              "<row><c><f>A2</f></c><c r='B4'><v>1.1000000000000001</v></c></row>",
              "<si><r><t>ri</t></r><r><t>ch</t></r><rPh><t>sound</t></rPh></si>")
    done = assay("profile", "t.xlsx")
    assert list(assay.columns()) == ["rich", "b"]
    assert assay.cells() == [("2", "text"), ("#DIV/0!", "2021-04-03"), (None, "1.1")]
    assert "1 formula has no saved value" in done.stderr


@pytest.mark.parametrize("parts, says", [
    (["<row><c><v>1</v></row>"], "ill-formed"),
    (["<row><c t='s'><v>9</v></c></row>"], "shared string"),
    (["<row r='2'/><row r='1'/>"], "out of order"),
    (["<row><c r='ZZZZ1'/></row>"], "past Excel's last"),
    (["<row><c t='str'><v>&e;</v></c></row>", "", "<!DOCTYPE a [<!ENTITY e SYSTEM 'secret'>]>"],
     "document type"),
    ([" " * 80_000_000], "200 times"),
], ids=lambda value: str(value)[:20])
def test_a_bad_workbook_is_refused(assay, parts, says):
    write_raw(assay, *parts)
    assert says in assay("profile", "t.xlsx", exit=2).stderr
    assert not assay.db.exists()


def test_true_numbers_are_never_read_with_a_comma(assay):
    write_book(assay, {"S": [["w", "t"], [1.234, "1,5"], [2.345, "2,25"]]})
    for source in ("t.xlsx", "t"):
        assay("profile", source)
        assert assay.sql("SELECT * FROM t") == [(1.234, 1.5), (2.345, 2.25)]


def test_a_note_beside_the_table_does_not_cost_the_header(assay):
    write_book(assay, {"S": [["who", "n"], ["a", 5], ["b", 6], ["c", 7, None, "Sum", 18]]})
    assay("profile", "t.xlsx")
    assert assay.sql("SELECT who, n FROM t") == [("a", 5), ("b", 6), ("c", 7)]


def test_shared_strings_past_the_memory_limit_lie_in_a_file(assay):
    texts = [f"{'é' * (n % 900)}_x000D_{n}" for n in range(200)]
    order = [n * 77 % 200 for n in range(400)]
    write_raw(assay, "".join(f"<x:row><x:c t='s'><x:v>{n}</x:v></x:c></x:row>" for n in order),
              "".join(f"<si><t>{text}</t></si>" for text in texts))
    command = "import", "t.xlsx", "--no-header", "--memory", "300K"
    assert "could not take the rest" in assay(*command, env={"TMPDIR": "/nowhere"}, exit=2).stderr
    assay(*command)
    assert assay.cells() == [(texts[n].replace("_x000D_", "\r"),) for n in order]


def test_a_folder_of_workbooks_loads_as_one_table(assay):
    (assay.folder / "books").mkdir()
    for book in "abc":
        write_book(assay, {sheet: [["name"], [book + sheet]] for sheet in "XY"})
        (assay.folder / "t.xlsx").rename(assay.folder / "books" / f"{book}.xlsx")
    assay("profile", "books", "--as", "t", "--header")
    assert assay.cells() == [(book + sheet,) for book in "abc" for sheet in "XY"]
