"""The papers' figures. Each module has `compute`, whose defaults are the paper's, and `draw`."""

PAPERS = {
    "product_pca": ["fig1", "fig2", "fig3", "table1"],
    "heteroscedastic_pca": ["fig1", "fig2", "fig3", "fig4"],
}
NAMES = [f"{paper}/{item}" for paper, items in PAPERS.items() for item in items]
