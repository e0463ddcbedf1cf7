"""A progress bar for a cell that runs a simulation."""

from collections.abc import Iterator
from contextlib import contextmanager

from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle

from ..simulation.engine import report_progress_to

EMPTY_OUTPUT = {"text/plain": ""}


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show the progress of the simulations in a `with` block, under the notebook cell.

    The bar is removed when the block ends. Outside IPython, nothing is shown.

    Yields
    ------
    None
        The block needs no `as` target.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> model = dict(d=20, counts=[200], amplitudes=[1], variances=[1])
    >>> with rmt.progress_bar():
    ...     study = rmt.simulate_recovery(**model, trials=10, rng=0)
    """
    if get_ipython() is None:
        yield
        return
    handle = DisplayHandle()

    def show_progress(fraction: float) -> None:
        markup = f'<progress value="{fraction}"></progress> {fraction:.0%}'
        handle.update({"text/html": markup}, raw=True)

    handle.display(EMPTY_OUTPUT, raw=True)
    try:
        show_progress(0)
        with report_progress_to(show_progress):
            yield
    finally:
        handle.update(EMPTY_OUTPUT, raw=True)
