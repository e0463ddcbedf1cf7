"""Fixtures of the command tests."""

import pytest

from rmtlib.commands import cli


@pytest.fixture
def run_command(tmp_path, monkeypatch, capsys):
    """Run `rmtlib ARGS` in this process and in an empty directory; check the exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "raise_on_stop_signals", lambda: None)

    def run_main(*args, status=0):
        try:
            assert cli.main(args) == status
        except SystemExit as error:  # from argparse
            assert error.code == status
        return "".join(capsys.readouterr())

    return run_main
