"""Sphinx configuration. No page may load from the network or need a web server."""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))  # for the extension in markup.py

project = "rmtlib"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "sphinx-mathjax-offline",
    "markup",
]
nb_execution_mode = "off"
nb_render_markdown_format = "myst"  # Table 1 is a cell's output
myst_enable_extensions = ["dollarmath", "html_image"]
myst_heading_anchors = 4
default_role = "literal"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
add_module_names = False
toc_object_entries_show_parents = "hide"
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_rtype = False

templates_path = ["templates"]
html_title = project
html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "use_fullscreen_button": False,
    "footer_content_items": [],
    "navbar_persistent": [],
    "show_toc_level": 2,
}
html_context = {"default_mode": "light"}  # the figures have white backgrounds
html_static_path = ["static"]
html_css_files = ["book.css"]
html_js_files = [(name, {"defer": "defer"}) for name in ("explorer.js", "page.js")]
html_copy_source = False
html_use_index = False
html_domain_indices = False

# Either a literal, which is left alone, or a character that reStructuredText reads as markup.
LITERAL_OR_MARKUP = re.compile(r"`[^`]*`|(?P<markup>\||(?<=λ)\*|(?<=\w)_(?=[\s,.;)]|$))")


def escape_docstring_markup(app, object_type, name, documented_object, options, lines):
    """Escape |x|, λ* and rank_ in the docstring `lines`, which napoleon has already converted."""
    is_doctest = False
    for index, line in enumerate(lines):
        is_doctest = line.lstrip().startswith(">>>") or (is_doctest and bool(line.strip()))
        if not is_doctest:
            unescaped = line.replace("\\_", "_")
            lines[index] = LITERAL_OR_MARKUP.sub(_escape_match, unescaped)


def _escape_match(match):
    """Prefix a backslash to a match of `LITERAL_OR_MARKUP` unless it is a literal."""
    return "\\" + match[0] if match["markup"] else match[0]


def protect_attribute_summary(app, object_type, name, documented_object, options, lines):
    """Prepend a comment, or napoleon reads the text before a colon as the attribute's type."""
    if object_type in ("attribute", "property", "data"):
        lines[:0] = ["..", ""]


def setup(app):
    """Register the docstring handlers on either side of napoleon's, whose priority is 500."""
    app.connect("autodoc-process-docstring", protect_attribute_summary, priority=400)
    app.connect("autodoc-process-docstring", escape_docstring_markup, priority=600)
