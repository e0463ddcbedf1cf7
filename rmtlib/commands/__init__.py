"""The `rmtlib` command."""
