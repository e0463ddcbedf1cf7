"""Figures 1–4 of paper 2."""
