"""The signals that stop a command, and a context that ignores them."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

STOP_SIGNALS = [x for x in signal.Signals if x.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def raise_on_stop_signals() -> None:
    """Make each stop signal raise KeyboardInterrupt, unless it is ignored, as under nohup."""
    for stop_signal in STOP_SIGNALS:
        if signal.getsignal(stop_signal) != signal.SIG_IGN:
            signal.signal(stop_signal, signal.default_int_handler)


def disable_stop_signals() -> dict[signal.Signals, Any]:
    """Ignore the stop signals from now on, and return their previous handlers."""
    return {number: signal.signal(number, signal.SIG_IGN) for number in STOP_SIGNALS}


@contextmanager
def ignore_stop_signals() -> Iterator[None]:
    """Ignore the stop signals in this block, and in any process that it starts."""
    handlers = disable_stop_signals()
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
