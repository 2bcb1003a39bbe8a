"""Compares assay's answers with files that SSIS itself wrote."""
import csv
from collections import Counter

import dataprofile
import pytest
import regex

OUTPUTS = ["cookbook-output.xml", "course-eval-output.xml", "uk-accidents-output.xml",
           "dvdstore/ssis-output.xml"]
TABLES = ["customer", "customer_hist", "inventory", "orderlines", "orders", "products"]


@pytest.fixture
def profiles(shared):
    return shared / "data/ssis-profiles"


@pytest.fixture
def dvdstore(assay, profiles):
    folder = profiles / "dvdstore"
    assay("import", folder / "customer.csv", "--null", "", "--type", "phone=text", "--type",
          "creditcard=text")
    assay("import", *(folder / f"{name}.csv" for name in TABLES[1:]), "--null", "")
    return folder


def agree_up_to_ties(ours, theirs, identify):
    """Compares two lists of violations, whose last item is their size. If a list is full, any of
    the tied violations may be at its end."""
    sizes = sorted(int(item[-1]) for item in theirs)
    assert sorted(int(item[-1]) for item in ours) == sizes
    cut = sizes[0] if len(sizes) == 100 else 0
    assert ({identify(item) for item in ours if int(item[-1]) > cut}
            == {identify(item) for item in theirs if int(item[-1]) > cut})


def check_violations(result, rows):
    """Since ties leave a choice, each one is counted again in the data."""
    def cell(row, name):
        return row[name] + "T00:00:00.0000000" * (name == "orderdate")
    counts = Counter(tuple(cell(row, name) for name in result.names) for row in rows)
    groups = Counter(cell(row, result.names[0]) for row in rows)
    for item in result.items:
        assert counts[item[:len(result.names)]] == int(item[len(result.names)])
        assert groups[item[0]] == sum(map(int, item[len(result.names):]))


def check_patterns(result, rows):
    values = [row[result.names[0]].upper() for row in rows]
    patterns = [regex.compile(text) for text, _ in result.items]
    counts = Counter(next((p.pattern for p in patterns if p.fullmatch(value)), None)
                     for value in values)
    assert 0 < len(patterns) <= 10 and counts[None] + counts[".*"] <= 0.05 * len(values)
    for text, frequency in result.items:
        assert abs(100 * counts[text] / len(values) - int(frequency)) <= 0.5


def test_the_requests_of_the_dvd_store_give_all_that_ssis_wrote(assay, dvdstore):
    done = assay("profile", "--request", dvdstore / "ssis-output.xml", *TABLES, exit=2)
    assert "table dbo.sysdiagrams is not among these snapshots, so 7 requests" in done.stderr
    answers = dataprofile.export(assay)
    real = [result for result in dataprofile.results(dvdstore / "ssis-output.xml")
            if result.subject[1] in TABLES]
    assert Counter(result.subject for result in answers) == Counter(r.subject for r in real)
    assert {(r.id, r.subject) for r in real if r.id} <= {(a.id, a.subject) for a in answers}
    assert sorted(dataprofile.requests(assay.folder / "out.xml")) == sorted(
        text for text in dataprofile.requests(dvdstore / "ssis-output.xml")
        if "sysdiagrams" not in text)

    ours = {result.subject: result for result in answers}
    theirs = {result.subject: result for result in real}
    assert len(theirs) == 317
    data = {name: list(csv.DictReader((dvdstore / f"{name}.csv").open())) for name in TABLES}
    for subject, expected in theirs.items():
        found, rows = ours[subject], data[subject[1]]
        assert found.tables[0]["RowCount"] == str(len(rows))
        assert expected.tables[0]["RowCount"] in ("-1", str(len(rows)))
        for name in {"Mean", "StdDev"} & expected.statistics.keys():
            assert float(found.statistics.pop(name)) == pytest.approx(
                float(expected.statistics.pop(name)), rel=1e-9)
        assert found.statistics == expected.statistics, subject
        if found.kind == "patterns":
            check_patterns(found, rows)
        elif found.kind in ("key", "dependency") and expected.items:
            agree_up_to_ties(found.items, expected.items, lambda item: (item[0], *item[2:]))
            check_violations(found, rows)
        else:
            assert sorted(found.items) == sorted(expected.items), subject


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_real_output_is_valid_and_comes_back_as_it_was(assay, profiles, name):
    assert dataprofile.is_valid(profiles / name)
    assay("import", profiles / name)
    before = dataprofile.results(profiles / name)
    after = dataprofile.export(assay, "--show-personal")
    for result in before + after:
        result.items.sort(key=repr if result.kind in ("values", "key", "dependency") else bool)
    assert sorted(map(repr, after)) == sorted(map(repr, before))
    assert sorted(dataprofile.requests(assay.folder / "out.xml")) == sorted(
        dataprofile.requests(profiles / name))

    def lines(path):
        """The lines of the file's results, exactly as they are written."""
        text = path.read_bytes().decode().replace("\r\n", "\n")
        return Counter(text[text.index("<Profiles>"):].split("\n"))
    assert lines(assay.folder / "out.xml") == lines(profiles / name)
    for format in ("json", "csv", "markdown", "ddl", "junit", "mermaid"):
        assert assay("export", format).stdout


def test_the_requests_of_the_cookbook_package_are_those_of_its_output(assay, profiles):
    assay.write("Chapter05Profiling.csv", (
        "MiddleName,Education,HouseOwnerFlag,MaritalStatus,NumberCarsOwned,Occupation,"
        "EmailAddress,Age\nA,Bachelors,1,M,0,Clerical,a1@example.com,40\n"
        ",Bachelors,1,M,0,Manual,b22@example.com,50\n"))
    assay("profile", "--request", profiles / "cookbook-package.dtsx", "Chapter05Profiling.csv")
    answers = dataprofile.export(assay)
    assert {result.kind for result in answers} == set(dataprofile.ELEMENTS) - {"inclusion"}
    assert dataprofile.requests(assay.folder / "out.xml") == dataprofile.requests(
        profiles / "cookbook-output.xml")


def test_an_old_profile_shows_the_changes_that_were_made_and_no_others(assay, dvdstore):
    assay("import", dvdstore / "ssis-output.xml")
    for name in TABLES:
        assay("diff", f"HURTOWNIA.dbo.{name}", name, "--all")
        assay("diff", name, f"HURTOWNIA.dbo.{name}", "--all")
    assert assay.sql("SELECT column_name, kind, message FROM assay_changes") == []

    rows = list(csv.DictReader((dvdstore / "customer.csv").open()))
    for number, row in enumerate(rows):
        row["customerid"] = int(row["customerid"]) + 20000
        row["income"] = int(row["income"]) * 2
        row["email"] = row["email"] if number % 10 else ""
        row["gender"] = row["gender"] if number % 20 else "X"
        row["lastname"] = row["lastname"][:8]
    with (assay.folder / "customer.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0])[::-1])
        writer.writeheader()
        writer.writerows(rows)
    assay("diff", "HURTOWNIA.dbo.customer", "customer.csv", exit=1)
    assert set(assay.sql("SELECT column_name, kind FROM assay_changes WHERE is_significant")) == {
        ("income", "distribution"), ("email", "nulls"), ("gender", "new_values"),
        ("lastname", "lengths")}
