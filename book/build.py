"""Build the static site in `_site/`, from the stored notebooks, figures and docs.

Usage: make book
"""

import re
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from links import convert_fragments
from pages import ROOT, write_page
from results import format_results_page

from rmtlib.figures import NAMES as FIGURE_NAMES

BOOK_DIRECTORY = Path(__file__).parent
START_PAGE = "notebooks/00_start_here.ipynb"
PAPER_CAPTIONS = {"product_pca": "Product-PCA", "heteroscedastic_pca": "Heteroscedastic PCA"}
PART_CAPTIONS = PAPER_CAPTIONS | {"beyond": "Beyond the papers"}
# The rest of MathJax is 20 MB of builds that no page loads.
MATHJAX_ENTRIES = {"tex-chtml.js", "input", "output", "ui", "a11y"}


def read_contents():
    """Map each part's caption to its notebooks' names and titles, as the start page links them."""
    parts = {caption: {} for caption in PART_CAPTIONS.values()}
    start_page = (ROOT / START_PAGE).read_text("utf-8")
    for title, directory, file in re.findall(r"\[([^][]+)\]\((\w+)/(\w+\.ipynb)\)", start_page):
        titles = parts[PART_CAPTIONS[directory]]
        titles.setdefault(f"notebooks/{directory}/{file}", title[0].upper() + title[1:])
    return parts


def format_front_page(parts):
    """Return the README up to its first image, followed by index.md with the tables of contents."""
    readme = (ROOT / "README.md").read_text("utf-8")
    opening = readme[: re.search(r"^!\[.*\n", readme, re.M).end()]
    toctrees = ""
    for caption, titles in parts.items():
        entries = "".join(f"{title} <{name}>\n" for name, title in titles.items())
        toctrees += f"```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n"
    template = (BOOK_DIRECTORY / "index.md").read_text("utf-8")
    return opening + "\n" + template.replace("NOTEBOOKS\n", toctrees)


def format_api_page():
    """Return api.rst, followed by a section for the module of each figure and table."""
    sections = [(BOOK_DIRECTORY / "api.rst").read_text("utf-8")]
    for name in FIGURE_NAMES:
        module_name = "rmtlib.figures." + name.replace("/", ".")
        heading = f"{name}\n{'-' * len(name)}"
        sections.append(f"{heading}\n\n.. automodule:: {module_name}\n   :members: compute, draw\n")
    return "\n".join(sections)


def write_notebook_pages(names, source_directory, site_directory):
    """Convert the notebooks in parallel, each in a new process, which releases its memory."""
    largest_first = sorted(names, key=lambda name: -(ROOT / name).stat().st_size)
    write = partial(write_page, source_directory=source_directory, site_directory=site_directory)
    with ProcessPoolExecutor(max_tasks_per_child=1) as executor:
        list(executor.map(write, largest_first))


def write_markdown_pages(parts, source_directory):
    """Copy or generate every page that is not a notebook."""
    shutil.copytree(ROOT / "figures", source_directory / "figures")
    ignored = shutil.ignore_patterns("contributing.md")
    shutil.copytree(ROOT / "docs", source_directory / "docs", ignore=ignored)
    for path in ROOT / "CHANGELOG.md", BOOK_DIRECTORY / "install.md":
        shutil.copy(path, source_directory)
    (source_directory / "api.rst").write_text(format_api_page(), "utf-8")
    table_path = source_directory / "figures/product_pca/table1.md"
    table_path.write_text(f"# Table 1\n\n{table_path.read_text('utf-8')}", "utf-8")
    (source_directory / "index.md").write_text(format_front_page(parts), "utf-8")
    papers = {caption: parts[caption] for caption in PAPER_CAPTIONS.values()}
    (source_directory / "results.md").write_text(format_results_page(papers, ROOT), "utf-8")
    for path in source_directory.rglob("*.md"):
        path.write_text(convert_fragments(path.read_text("utf-8")), "utf-8")


def run_sphinx(source_directory, site_directory):
    """Build the HTML pages, and delete the unused parts of MathJax."""
    command = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning"]
    command += ["--conf-dir", BOOK_DIRECTORY, "--doctree-dir", source_directory / ".doctrees"]
    subprocess.run([*command, source_directory, site_directory], check=True)
    for path in (site_directory / "_static/mathjax").iterdir():
        if path.name in MATHJAX_ENTRIES:
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def main():
    """Build the site in a temporary directory, and then replace `_site/` with it."""
    output_directory = ROOT / "_site"
    parts = read_contents()
    names = [START_PAGE, *(name for titles in parts.values() for name in titles)]
    with TemporaryDirectory() as build_directory:
        source_directory = Path(build_directory, "source")
        site_directory = Path(build_directory, "site")
        write_markdown_pages(parts, source_directory)
        write_notebook_pages(names, source_directory, site_directory)
        run_sphinx(source_directory, site_directory)
        shutil.rmtree(output_directory, ignore_errors=True)
        shutil.move(site_directory, output_directory)
    byte_count = sum(path.stat().st_size for path in output_directory.rglob("*"))
    print(f"Open _site/index.html ({byte_count / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
