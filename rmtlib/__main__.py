"""`python -m rmtlib` is the same as `rmtlib`."""

from .commands.cli import main

raise SystemExit(main())
