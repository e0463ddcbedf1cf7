"""Figures 1–3 and Table 1 of paper 1."""
