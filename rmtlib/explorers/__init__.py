"""Jupyter widgets and displays. No other package of rmtlib imports ipywidgets."""
