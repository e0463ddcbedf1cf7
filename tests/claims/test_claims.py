"""The committed verdicts, their page and their links."""

import json
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

from rmtlib.claims import CLAIM_MODULES
from rmtlib.claims.errata import Erratum
from rmtlib.claims.page import format_page, summarize_claims
from rmtlib.claims.sections import Section
from rmtlib.claims.statement import check_item
from rmtlib.figures import NAMES
from rmtlib.figures.item import load_item

ROOT = Path(__file__).parents[2]
DETERMINISTIC_NAMES = [name for name in NAMES if not load_item(name).run_parameters]


@pytest.fixture
def manifest():
    return json.loads((ROOT / "figures/manifest.json").read_text("utf-8"))


def test_every_figure_has_a_claim_module():
    assert sorted(CLAIM_MODULES) == sorted(NAMES)


def test_the_committed_page_is_that_of_the_manifest(manifest):
    assert (ROOT / "figures/claims.md").read_text("utf-8") == format_page(manifest)


def test_the_committed_run_contradicts_the_errata_and_confirms_the_rest(manifest):
    records = [record for entry in manifest.values() for record in entry["claims"]]
    findings = [record["finding"] for record in records if not record["holds"]]
    assert sorted(findings) == sorted(erratum.finding for erratum in Erratum)


@pytest.mark.parametrize("name", DETERMINISTIC_NAMES)
def test_the_committed_exact_verdicts_are_what_the_code_gives(manifest, name):
    statements = check_item(name, load_item(name).compute(), 0, 1)
    expected = [(record["place"], record["verdict"]) for record in manifest[name]["claims"]]
    assert [(statement.place, statement.verdict) for statement in statements] == expected


def test_the_findings_follow_the_verdicts(manifest):
    name = "heteroscedastic_pca/fig3"
    assert CLAIM_MODULES[name].finding in format_page(manifest)
    manifest[name]["claims"][0] |= dict(holds=False, verdict="inconclusive")
    page = format_page(manifest)
    assert CLAIM_MODULES[name].finding not in page
    assert "- **Confirmed:** Section IV, sample size" in page
    assert "- **Inconclusive** (Figure 3)" in page
    assert "Inconclusive: Figure 3." in summarize_claims(manifest)


def test_each_notebook_link_names_an_existing_heading(manifest):
    links = {section.link for section in Section}
    assert set(re.findall(r"\((\.\./notebooks/[^)]+)\)", format_page(manifest))) <= links
    for link in links:
        path, anchor = link.split("#")
        cells = json.loads((ROOT / "figures" / path).read_text("utf-8"))["cells"]
        text = "\n".join("".join(x["source"]) for x in cells if x["cell_type"] == "markdown")
        headings = re.findall(r"^#+ (.+)$", text, re.MULTILINE)
        assert unquote(anchor) in [heading.replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("erratum", Erratum)
def test_each_erratum_is_a_heading_of_the_errata(erratum):
    heading, _ = erratum.value
    assert f"\n### {heading}\n" in (ROOT / "docs/errata.md").read_text("utf-8")
