"""A Sphinx extension that lets formulas and tables reflow, and indexes sections for the search."""

import json
import re
from pathlib import Path

from bs4 import BeautifulSoup

TEX_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.S)
OPENING_TOKENS = {"{", r"\left", r"\begin"}
CLOSING_TOKENS = {"}", r"\right", r"\end"}
SPACE_TOKENS = {r"\qquad", r"\quad"}
RELATION_TOKENS = {"=", r"\approx", r"\le", r"\ge", r"\to", r"\longrightarrow"}
SECTION_SELECTOR = "section, dl.py:has(> dt[id])"
TEXT_SELECTOR = "p:not(td p, th p), tbody tr"
# Folds hold the answers, which an excerpt must not reveal.
UNINDEXED_SELECTOR = "details, form, .headerlink, .download, .requirement, .toctree-wrapper"

_sections = []


def split_formula(tex, separators):
    """Split `tex` before each of the `separators` that is outside every group and environment."""
    parts = [""]
    depth = 0
    for token in TEX_TOKEN.findall(tex):
        if depth == 0 and token in separators:
            parts.append("")
        depth += (token in OPENING_TOKENS) - (token in CLOSING_TOKENS)
        parts[-1] += token
    return parts


def make_formulas_breakable(page):
    """Typeset each display formula in parts, between which a narrow screen breaks the line."""
    for block in page.select("div.math"):
        tex = block.text.strip().removeprefix(r"\[").removesuffix(r"\]")
        if r"\tag" in tex:  # valid only in display mode
            continue
        block.clear()
        for clause in split_formula(tex, SPACE_TOKENS):
            span = page.new_tag("span", attrs={"class": "clause"})
            for part in split_formula(re.sub(r"^\\q?quad", "", clause), RELATION_TOKENS):
                span.append(rf"\(\displaystyle {{}}{part} \)")
                span.append(page.new_tag("wbr"))
            block.append(span)


def label_table_cells(page):
    """Copy each column's header into its cells, for display when the table is stacked."""
    for table in page.select("table:has(thead)"):
        headers = table.select_one("thead tr").find_all(["th", "td"])
        for row in table.select("tbody tr"):
            # A cell that spans rows shortens the rows below it on the left, so align on the right.
            for header, cell in zip(headers[::-1], row.find_all(["th", "td"])[::-1]):
                label = page.new_tag("div", attrs={"class": "column-label"})
                if header.text.strip():
                    label.append(BeautifulSoup(header.decode_contents(), "html.parser"))
                cell.insert(0, label)


def iter_sections(body, url):
    """Yield the URL, page title, heading and text of each section and API entry in `body`."""
    page = BeautifulSoup(body, "html.parser")
    for element in page.select(UNINDEXED_SELECTOR):
        element.extract()
    page_title = page.h1.text
    # In reverse order, each section's subsections have been extracted before it is read.
    for section in page.select(SECTION_SELECTOR)[::-1]:
        heading = section.select_one("h1, h2, h3, h4, h5, dt .descname")
        anchor = section.get("id") or section.dt["id"]
        paragraphs = [" ".join(element.text.split()) for element in section.select(TEXT_SELECTOR)]
        code_lines = [line for block in section.select("pre") for line in block.text.splitlines()]
        yield {
            "url": f"{url}#{anchor}",
            "page": page_title,
            "heading": heading.text,
            "paragraphs": paragraphs,
            "codeLines": code_lines,
        }
        section.extract()


def process_page(app, page_name, template_name, context, doctree):
    """Index the page's sections, and rewrite its formulas and tables."""
    if doctree is None:
        return
    _sections.extend(reversed(list(iter_sections(context["body"], f"{page_name}.html"))))
    page = BeautifulSoup(context["body"], "html.parser")
    make_formulas_breakable(page)
    label_table_cells(page)
    context["body"] = str(page)


def write_search_index(app, exception):
    """Write the index as a script, since a page opened from file:// cannot fetch JSON."""
    script = f"const SECTIONS = {json.dumps(_sections)};\n"
    Path(app.outdir, "searchindex.js").write_text(script, "utf-8")


def setup(app):
    """Register the extension's event handlers."""
    app.connect("html-page-context", process_page)
    app.connect("build-finished", write_search_index)
