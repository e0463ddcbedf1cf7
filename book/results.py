"""Generate the index of the papers' numbered results from the notebooks' headings."""

import re
from collections import defaultdict

import nbformat
from links import slugify_heading

KINDS = ["Theorem", "Proposition", "Remark", "Figure", "Table", "Equation"]
NUMBER_OR_RANGE = r"\(?(\d+)\)?(?:[–-]\(?(\d+)\)?)?"
# Matches "Theorem 2", "Figures 1 and 2" and "eqs. (9)–(11) and (15)".
REFERENCE = re.compile(
    rf"\b(?P<kind>{'|'.join(KINDS)}|eq)s?\.? (?P<numbers>(?:{NUMBER_OR_RANGE}(?:, | and )?)+)", re.I
)
INTRODUCTION = (
    "# Numbered results\n\nThe papers' theorems, figures and equations, "
    "with the sections of this book whose headings name them.\n"
)


def iter_references(heading):
    """Yield the kind and the number of each result that `heading` names."""
    for match in REFERENCE.finditer(heading):
        kind = match["kind"].title()
        for first, last in re.findall(NUMBER_OR_RANGE, match["numbers"]):
            for number in range(int(first), int(last or first) + 1):
                yield "Equation" if kind == "Eq" else kind, number


def iter_headings(path):
    """Yield the section headings of the notebook at `path`."""
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown":
            yield from re.findall(r"^##+ (.*\S)", cell.source, re.M)


def format_results_page(papers, root):
    """Return the page's Markdown. `papers` maps a caption to its notebooks' names and titles."""
    lines = [INTRODUCTION]
    for caption, titles in papers.items():
        links = defaultdict(list)
        for name, title in titles.items():
            section_number = title.split()[0]
            for heading in iter_headings(root / name):
                link = f"[{section_number}, {heading}]({name}#{slugify_heading(heading)})"
                for kind, number in set(iter_references(heading)):
                    links[KINDS.index(kind), number].append(link)
        lines += ["", f"## {caption}", "", "| Result | Sections |", "|---|---|"]
        for (kind_index, number), result_links in sorted(links.items()):
            lines.append(f"| {KINDS[kind_index]}&nbsp;{number} | {'<br>'.join(result_links)} |")
    return "\n".join(lines) + "\n"
