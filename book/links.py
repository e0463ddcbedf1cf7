"""Convert links to headings from Jupyter's form to MyST's."""

import re
from urllib.parse import unquote

# The fragment of a link to a notebook or to the same page. It may contain balanced parentheses.
FRAGMENT = re.compile(r"(?:(?<=\.ipynb#)|(?<=\]\(#))(?:[^\s()]|\([^\s()]*\))+")


def slugify_heading(heading):
    """Return MyST's anchor for `heading`: lower case, hyphens for spaces, no punctuation."""
    return re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-"))


def convert_fragments(markdown):
    """Replace each Jupyter anchor in `markdown`, which keeps case and punctuation, by MyST's."""
    return FRAGMENT.sub(lambda match: slugify_heading(unquote(match[0])), markdown)
