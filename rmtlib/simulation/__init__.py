"""Seeded experiments that return arrays."""
