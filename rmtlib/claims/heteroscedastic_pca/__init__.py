"""The statements of paper 2."""
