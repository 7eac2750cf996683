"""The manual is in step with the product."""
import re
import sys

from support.build import REPOSITORY

PAGES = [*REPOSITORY.glob("*.md"), *sorted((REPOSITORY / "docs").glob("*.md"))]


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall("^#+ (.*)", page.read_text(), re.MULTILINE)}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_the_page_of_columns_is_current(rtl, build, corpus, tmp_path):
    rtl(REPOSITORY / "scripts/update_columns.py", build.rtl, corpus, "columns.md",
        program=sys.executable)
    assert (tmp_path / "columns.md").read_text() == (REPOSITORY / "docs/columns.md").read_text()
