"""The statements of paper 1."""
