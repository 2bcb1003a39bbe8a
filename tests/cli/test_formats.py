"""Archives, folders, bcp format files and SQLite databases."""
import bz2
import gzip
import io
import lzma
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import pytest

TABLE = "id,name\n" + "".join(f"{n},name {n * 7919 % 10007}\n" for n in range(30_000))


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress,
           "zst": lambda data: subprocess.check_output(["zstd", "-c"], input=data),
           "zip": lambda data: zipped({"people.csv": data})}


def datasets(assay):
    return assay.sql("SELECT dataset, row_count FROM assay_snapshots ORDER BY snapshot_id")


@pytest.mark.parametrize("kind", PACKERS)
def test_archive_reads_like_its_contents(assay, kind):
    assay.profile(TABLE, name="people.csv")
    expected = assay.columns()
    done = assay.profile(PACKERS[kind](TABLE.encode()), name=f"people.csv.{kind}")
    assert assay.columns() == expected
    assert "people@2 is identical" in done.stderr


@pytest.mark.parametrize("kind", PACKERS)
@pytest.mark.parametrize("kept", [12, 3000, -3])
def test_cut_off_archive_is_an_error(assay, kind, kept):
    done = assay.profile(PACKERS[kind](TABLE.encode())[:kept], name=f"t.csv.{kind}", exit=2)
    assert "cut off" in done.stderr and not assay.db.exists()


@pytest.mark.parametrize("kind", PACKERS)
def test_damaged_archive_is_an_error(assay, kind):
    packed = bytearray(PACKERS[kind](TABLE.encode()))
    packed[-6 if kind == "gz" else len(packed) // 2] ^= 1
    assay.profile(bytes(packed), name=f"t.csv.{kind}", exit=2)
    assert not assay.db.exists()


def test_standard_input_may_be_compressed_in_several_members(assay):
    assay("profile", "-", input=gzip.compress(b"a\n1\n") + gzip.compress(b"2\n"))
    assert assay.sql("SELECT a FROM stdin") == [(1,), (2,)]
    assert "stream" in assay("profile", "-", input=zipped({"a.csv": "a\n"}), exit=2).stderr


def test_each_file_in_a_zip_is_a_dataset(assay):
    assay.profile(zipped({"x/bé.csv": "n\n1\n2\n", "a.csv": "n\n1\n", "__MACOSX/._a.csv": "\0\5"}),
                  name="all.zip")
    assert datasets(assay) == [("a", 1), ("bé", 2)]


def test_a_bad_file_does_not_stop_a_folder(assay):
    for name, content in {"a.csv": "n\n1\n", "b.csv": b"n\n\xe9\n", "c.tsv": "n\tm\n1\t2\n",
                          "README.md": "# hello", ".hidden": "x", "more/d.csv": "n\n1\n"}.items():
        assay.write(name, content)
    done = assay("profile", ".", exit=2)
    assert datasets(assay) == [("a", 1), ("c", 1)]
    assert "b.csv, line 2" in done.stderr and "more was passed over" in done.stderr
    assert "assay.db" not in done.stderr


def test_a_folder_as_one_dataset_matches_columns_by_name(assay):
    assay.write("parts/1.csv", "id,qty\na,1\nb,2\nTotal,3\n")
    assay.write("parts/2.csv", "QTY;note;id\n5;x;c\n6;y;d;surplus\n")
    assay.write("parts/3.csv", "id,qty\ne,7\nTotal,7\n")
    assay("profile", "parts", "--as", "sales", exit=1)
    assert assay.sql("SELECT * FROM sales") == [
        ("a", 1, None), ("b", 2, None), ("c", 5, "x"), ("e", 7, None)]
    assert assay.sql("SELECT file, line FROM assay_skipped WHERE is_rejected") == [
        ("parts/2.csv", 3)]


def test_a_folder_as_one_dataset_is_whole_or_not_at_all(assay):
    assay.write("parts/1.csv", "n\n1\n")
    assay.write("parts/2.csv", b"n\n\xe9\n")
    assert "2.csv, line 2" in assay("profile", "parts", "--as", "all", exit=2).stderr
    assert not assay.db.exists()


PLAIN_FORMAT = r"""14.0
4
1 SQLCHAR 0 12 "|~" 3 id ""
2 SQLCHAR 0 2 "" 0 dropped ""
3 SQLCHAR 0 99 "\"\t" 1 "the note" Latin1_General_CI_AS
4 SQLCHAR 0 9 "\r\n" 7 word ""
"""
XML_FORMAT = r"""<?xml version="1.0" encoding="utf-16"?>
<BCPFORMAT xmlns="http://schemas.microsoft.com/sqlserver/2004/bulkload/format"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <RECORD>
    <FIELD ID="1" xsi:type="CharTerm" TERMINATOR="|~"/>
    <FIELD ID="2" xsi:type="CharFixed" LENGTH="2"/>
    <FIELD ID="3" xsi:type="CharTerm" TERMINATOR="&quot;\t"/>
    <FIELD ID="4" xsi:type="CharTerm" TERMINATOR="\r\n"/>
  </RECORD>
  <ROW>
    <COLUMN SOURCE="3" NAME="the note" xsi:type="SQLNVARCHAR"/>
    <COLUMN SOURCE="1" NAME="id" xsi:type="SQLINT"/>
    <COLUMN SOURCE="4" NAME="word" xsi:type="SQLVARYCHAR"/>
  </ROW>
</BCPFORMAT>"""


@pytest.mark.parametrize("format", [PLAIN_FORMAT, XML_FORMAT.encode("utf-16")],
                         ids=["plain", "xml"])
def test_format_file(assay, format):
    assay.write("t.fmt", format)
    assay.profile('1|~xxtwo\r\nlines"\tNULL\r\n2|~xx\0"\t\r\n3|~xxcut', "--format-file", "t.fmt",
                  exit=1)
    assert list(assay.columns()) == ["the note", "id", "word"]
    assert assay.cells() == [("two\r\nlines", "1", "NULL"), ("", "2", None)]
    assert assay.skipped() == [(4, "3|~xxcut", True)]


def test_format_file_for_utf16_and_fixed_fields(assay):
    assay.write("t.fmt", '14.0\n2\n1 SQLNCHAR 0 6 "" 1 a ""\n'
                '2 SQLNCHAR 0 9 "\\r\\0\\n\\0" 2 b ""\n')
    assay.profile("é  one\r\nxyztwo\r\n".encode("utf-16le"), "--format-file", "t.fmt")
    assert assay.cells() == [("é", "one"), ("xyz", "two")]


@pytest.mark.parametrize("format, says", [
    ('14.0\n1\n1 SQLINT 0 4 "" 1 a ""\n', "native"),
    ('14.0\n1\n1 SQLCHAR 2 4 "" 1 a ""\n', "native"),
    ("14.0\n1\nnonsense\n", "line 3"),
    ("<BCPFORMAT><RECORD>", "ill-formed"),
    ('<!DOCTYPE a [<!ENTITY e SYSTEM "t.csv">]><a>&e;</a>', "document type"),
])
def test_bad_format_file(assay, format, says):
    assay.write("t.fmt", format)
    assert says in assay.profile("1\n", "--format-file", "t.fmt", exit=2).stderr


@pytest.fixture
def shop(assay):
    with closing(sqlite3.connect(assay.folder / "shop.sqlite")) as db:
        db.executescript("""
            CREATE TABLE "odd ""name" (n, r, t, b);
            INSERT INTO "odd ""name" VALUES (9007199254740993, 0.1 + 0.2, 'NULL', x'00ff'),
                                           (NULL, 2.0, '', NULL), (-1, 19.99, NULL, x'');
            CREATE TABLE empty (a);
            CREATE VIEW positive AS SELECT n FROM "odd ""name" WHERE n > 0;""")
    return assay.folder / "shop.sqlite"


def test_every_table_of_a_sqlite_file(assay, shop):
    before = shop.read_bytes()
    assay("profile", shop)
    assert datasets(assay) == [("shop.empty", 0), ('shop.odd "name', 3)]
    assert assay.cells() == [("9007199254740993", "0.30000000000000004", "NULL", "0x00FF"),
                             (None, "2.0", "", None), ("-1", "19.99", None, "0x")]
    assert [c["type"] for c in assay.columns().values()] == ["integer", "decimal", "text", "binary"]
    assert shop.read_bytes() == before


def test_one_table_or_view_of_a_sqlite_file(assay, shop):
    assay("profile", shop, "--table", "POSITIVE")
    assert datasets(assay) == [("shop.positive", 1)]
    assert "Did you mean empty?" in assay("profile", shop, "--table", "emty", exit=2).stderr


def test_a_sqlite_file_s_reals_are_never_read_with_a_comma(assay):
    with closing(sqlite3.connect(assay.folder / "m.db")) as db:
        db.executescript("CREATE TABLE m (w, t); INSERT INTO m VALUES (1.234, '1,5')")
    assay("profile", "m.db", "--as", "t")
    assert assay.sql("SELECT * FROM t") == [(1.234, 1.5)]
