"""The formulas of both papers. No data and no simulation."""
