"""A statement of a paper, its verdict, and its record in `manifest.json`."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from ..figures.result import Result
from . import CLAIM_MODULES
from .errata import Erratum
from .rule import Check, Comparison
from .sections import Section

CLAIMS_STREAM = 1  # appended to the seed, so that the checks and the figure draw different data


@dataclass(frozen=True)
class Statement:
    """One statement of a paper, in our words, with the checks of one run."""

    place: str
    """Where the paper makes it."""
    text: str
    section: Section
    """The notebook section that treats it."""
    checks: Sequence[Check]
    printed: str = ""
    """The numbers that the paper prints for it, if any."""
    erratum: Erratum | None = None
    """The known error that explains a contradiction, if there is one."""

    @property
    def verdict(self) -> str:
        """The verdict: "contradicted", "inconclusive" or "confirmed"."""
        if not all(check.outcome.passes for check in self.checks):
            return "contradicted"
        controls = [control for check in self.checks for control in check.controls.values()]
        return "inconclusive" if any(control.passes for control in controls) else "confirmed"

    def to_record(self) -> dict[str, Any]:
        """Return the entry of `claims` in the manifest."""
        is_contradicted = self.verdict == "contradicted"
        return {
            "place": self.place,
            "statement": self.text,
            "printed": self.printed,
            "ours": " ".join(_describe_check(check) for check in self.checks),
            "holds": self.verdict == "confirmed",
            "verdict": self.verdict,
            "section": self.section.link,
            "finding": self.erratum.finding if self.erratum and is_contradicted else "",
        }


def _describe_check(check: Check) -> str:
    """Describe the outcome of `check` and of its controls, in Markdown."""
    failure = "" if check.outcome.passes else " (**fails**)"
    sentences = [f"{check.description}: {check.outcome.summary}{failure}."]
    for name, control in check.controls.items():
        sentences.append(f"Control, {name}: {_describe_control(control)}.")
    return " ".join(sentences)


def _describe_control(control: Comparison) -> str:
    """State whether `control` was rejected, and by how many standard errors."""
    return "**not rejected**" if control.passes else f"rejected (z = {control.z_score:.0f})"


def check_item(name: str, result: Result, seed: int, n_jobs: int | None) -> list[Statement]:
    """Check the statements of the figure `name`, whose `result` has the paper's settings."""
    module = import_module(f"{__package__}.{CLAIM_MODULES[name].path}")
    rng = np.random.default_rng([seed, CLAIMS_STREAM])
    return list(module.check_statements(result, rng, n_jobs))
