"""`claims.md`: the findings in words, and then each statement with its evidence."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from . import CLAIM_MODULES
from .rule import MAX_Z_SCORE
from .sections import Section

Manifest: TypeAlias = dict[str, dict[str, Any]]
Record: TypeAlias = dict[str, Any]  # the output of `Statement.to_record`

PAPER_TITLES = {"product_pca": "Product-PCA", "heteroscedastic_pca": "Heteroscedastic PCA"}
UNCHECKED_STATEMENTS = {  # by paper: the statement, its section, and the reason
    "product_pca": [
        (
            "Equal asymptotic distributions of the two methods at a fixed p",
            Section.SPLIT,
            "The paper quotes this from Hung and Huang (2023).",
        ),
        (
            "Equal halves are the optimal split",
            Section.UNEVEN_SPLIT,
            "The paper's formulas, and the library, cover equal halves only.",
        ),
        (
            "A method cannot recover the subspace before the printed q",
            Section.HEAVY_TAILS,
            "It is undecidable as stated: ξ rises gradually, and the paper gives no criterion. "
            "We check that the printed q suffice, and that PCA needs more than product-PCA.",
        ),
    ],
    "heteroscedastic_pca": [
        (
            "The limits of the scores and of the amplitudes",
            Section.SCORES,
            "The paper leaves them to its reference [5].",
        ),
        (
            "Figure 3 has a shape similar to the homoscedastic case",
            Section.SAMPLES_AND_AMPLITUDE,
            "The paper gives no measure of similarity.",
        ),
    ],
}
METHOD = f"""## How a statement is checked

`rmtlib figures` computes every verdict, with the functions that draw the figures.

- **One rule.** An estimate passes if it is within {MAX_Z_SCORE} Monte Carlo standard errors
  of the claimed range; ± is always one standard error of our estimate. A printed mean is allowed
  its rounding, and a Monte Carlo error as large as ours.
- **Controls.** Each statistical check also judges a plausible wrong answer, by the same rule on
  the same data; z is its distance in standard errors. If a control passes, the statement is
  inconclusive.
- **Limits.** The gap is a trial's absolute error, averaged over the range of the parameters. From
  each size (n in the first paper, d in the second) to the next, its mean must fall at least like
  size^(−rate), at the slowest rate that theory expects in that range or just beyond it.
- **Algebra.** A formula is compared with an independent calculation: the printed form, a dense
  matrix or another solver. No chance enters, so it needs no control.

"Confirmed" is numerical evidence at the stated parameters, and not a proof. Theorems 1 to 4 of the
first paper are simulated with Gaussian data at c = 0.4 and c = 2.
"""


def format_page(manifest: Manifest) -> str:
    """Format the verdicts of all items in `manifest` as Markdown."""
    blocks = ["# Do the papers' claims hold?"]
    for paper, title in PAPER_TITLES.items():
        blocks += [f"## {title}: findings", "\n".join(_iter_findings(manifest, paper))]
    blocks.append(METHOD.rstrip())
    for name in CLAIM_MODULES:
        if records := _get_records(manifest, name):
            blocks += [f"## {_format_item_title(name, manifest[name])}", _format_table(records)]
    return "\n\n".join(blocks) + "\n"


def summarize_claims(manifest: Manifest) -> str:
    """Name the statements in `manifest` that are not confirmed, for the command's output."""
    records = [record for name in manifest for record in _get_records(manifest, name)]
    sentences = []
    for verdict in "contradicted", "inconclusive":
        if places := [record["place"] for record in records if record["verdict"] == verdict]:
            sentences.append(f"{verdict.capitalize()}: {'; '.join(places)}.")
    if any(record["holds"] for record in records):
        sentences.append(f"Every {'other ' if sentences else ''}checked statement is confirmed.")
    if unchecked_count := sum(not _get_records(manifest, name) for name in manifest):
        sentences.append(
            f"No verdict from {unchecked_count} item(s): that needs the paper's settings."
        )
    return " ".join(sentences)


def _get_records(manifest: Manifest, name: str) -> list[Record]:
    """Return the claims of item `name`. Those without a `verdict` were judged by another rule."""
    return [record for record in manifest.get(name, {}).get("claims", []) if "verdict" in record]


def _iter_findings(manifest: Manifest, paper: str) -> Iterator[str]:
    """Yield the list items that say what is confirmed, contradicted and not checked in `paper`."""
    names = [name for name in CLAIM_MODULES if name.startswith(f"{paper}/")]
    records = [record for name in names for record in _get_records(manifest, name)]
    for name in names:
        if confirmed := _describe_confirmed(name, _get_records(manifest, name)):
            yield f"- **Confirmed:** {confirmed}"
    for record in records:
        if not record["holds"]:
            finding = record["finding"] or f"{record['statement']} See its row below."
            yield f"- **{record['verdict'].capitalize()}** ({record['place']}): {finding}"
    for statement, section, reason in UNCHECKED_STATEMENTS[paper]:
        yield f"- **Not checked:** [{statement}]({section.link}). {reason}"
    for name in names:
        if not _get_records(manifest, name):
            reason = _explain_missing_verdict(manifest.get(name))
            yield f"- **Not checked:** the statements of `{name}`. No verdict: {reason}."


def _describe_confirmed(name: str, records: list[Record]) -> str:
    """Return the finding of item `name`, or list its confirmed places after an unknown failure."""
    if records and all(record["holds"] or record["finding"] for record in records):
        return CLAIM_MODULES[name].finding
    return "; ".join(record["place"] for record in records if record["holds"])


def _explain_missing_verdict(entry: dict[str, Any] | None) -> str:
    """Return the reason why an item's manifest `entry` has no current verdicts."""
    if entry is None:
        return "it has not been run into this directory"
    if entry["reduced"]:
        return "this run was reduced"
    if "changed" in entry:
        return "this run was at other settings"
    return "this run was made by an earlier version; run the item again"


def _format_item_title(name: str, entry: dict[str, Any]) -> str:
    """Return the heading of one item's table, with the seed if its figure is random."""
    seed = "" if entry["seed"] is None else f", seed {entry['seed']}"
    return f"{CLAIM_MODULES[name].title} (`{name}`{seed})"


def _format_table(records: list[Record]) -> str:
    """Format one row for each statement."""
    lines = ["| Statement | Verdict | Evidence |", "|---|---|---|"]
    for record in records:
        statement = f"[{record['place']}]({record['section']}). {record['statement']}"
        if record["printed"]:
            statement += f" Printed: {record['printed']}."
        verdict = record["verdict"] if record["holds"] else f"**{record['verdict']}**"
        lines.append(f"| {statement} | {verdict} | {record['ours']} |")
    return "\n".join(lines)
