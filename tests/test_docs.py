"""The manual's examples run, and what it points to exists."""

import doctest
import re
from pathlib import Path

import pytest

import rmtlib as rmt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "figures/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("name", ["README.md", "docs/reference.md"])
def test_examples_print_what_they_show(name):
    text = (ROOT / name).read_text("utf-8").replace("```", "\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted and not result.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_links_and_cited_tests_exist(page):
    text = page.read_text("utf-8")
    tests = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/**/test_*.py"))
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for name in re.findall(r"`(test_\w+)`", text):
        assert f"def {name}(" in tests, name


def test_the_reference_covers_every_public_name():
    text = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in rmt.__all__ if not re.search(rf"\b{name}\b", text)] == []
