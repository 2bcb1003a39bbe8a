"""The guides work as they are written, and the manual's links lead somewhere.

A guide is followed from top to bottom, in a copy of the samples:

- A `lua` block is saved under the name in its first line.
- Each line of a `sh` block is run. Its exit status must be 0, or the one that its comment gives.
- The lines of a `text` block must occur, in order, in the output of the `sh` block before it.
  Their spacing may differ.
"""
import re
import shlex
import shutil

import pytest

from conftest import ROOT

GUIDES = sorted((ROOT / "docs/guides").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def run_line(assay, line):
    program, *arguments = shlex.split(line, comments=True)
    status = re.search(r"# exit status (\d)$", line)
    assert program == "assay"
    return assay(*arguments, exit=int(status[1]) if status else 0).stdout


def assert_shown_in_order(shown, output):
    printed = map(str.split, output.splitlines())
    for line in filter(None, shown.splitlines()):
        assert line.split() in printed, f"{line!r} is not in:\n{output}"


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide_works_as_it_is_written(assay, guide):
    shutil.copytree(ROOT / "docs/samples", assay.folder, dirs_exist_ok=True)
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", guide.read_text(encoding="utf-8"), re.M | re.S)
    assert {"sh", "text"} <= {kind for kind, _ in blocks} <= {"sh", "text", "lua"}
    output = ""
    for kind, text in blocks:
        if kind == "lua":
            assay.write(text.splitlines()[0].removeprefix("-- "), text)
        elif kind == "sh":
            output = "".join(run_line(assay, line) for line in text.splitlines())
        else:
            assert_shown_in_order(text, output)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)",
                                   page.read_text(encoding="utf-8")):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_to_a_page_and_a_heading(page):
    broken = [(target, anchor) for target, anchor in links_of(page)
              if not target.exists() or anchor and anchor not in anchors_of(target)]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links_of(ROOT / "README.md")}
    assert set(PAGES[1:]) <= listed
