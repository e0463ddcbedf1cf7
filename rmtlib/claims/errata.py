"""The known errors of the papers. The page cites one only if a run contradicts its statement."""

import re
from enum import Enum


class Erratum(Enum):
    """A heading of docs/errata.md, and the explanation in brief."""

    TABLE_1 = (
        "Table 1 does not follow from eq. (23)",
        "Its limits match another setting, which we inferred, and its estimates lie as far from "
        "that setting's means as one replicate would.",
    )
    BAI_DING = (
        "The argument of the Bai-Ding estimator is not squared",
        "With the printed square, the estimate does not tend to the spike.",
    )
    EXTRA_COMPONENTS = (
        "The counts of Section 4.2 differ by 6, not 3",
        "The text may count from the 6 components that product-PCA selects, and not from the 3 "
        "that it needs.",
    )

    @property
    def finding(self) -> str:
        """The heading as a link from the `figures` directory, and the explanation."""
        heading, explanation = self.value
        anchor = re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
        return f"[{heading}](../docs/errata.md#{anchor}). {explanation}"
