"""Check an exercise's answer against a hash, so that the notebook does not show the solution."""

from decimal import Decimal
from hashlib import sha256

from numpy.typing import ArrayLike

from .validation.arrays import check_real_array
from .validation.scalars import check_number

# A key hashes the solution rounded to within / 10. Keys in distributed notebooks depend on this.
STEPS_PER_TOLERANCE = 10
KEY_LENGTH = 8
# Rounding that moves a number by more than this fraction, such as 0.3 to 0, is not a near miss.
MAX_RELATIVE_ROUNDING = 0.1
# Bounds the search to about 20 ms, and a chance collision of two keys to 5 in a million.
MAX_SEARCH_STEPS = 10_000


def check(answer: ArrayLike | None, *, within: float, key: str) -> None:
    """Print whether the answer to an exercise is right.

    The verdict is "Right.", "Not yet.", or "Close: give more digits." if `answer` is
    the solution rounded to too few digits.

    Parameters
    ----------
    answer : float or None
        The reader's answer. None prints "No answer yet.".
    within : float
        The absolute tolerance, in the units of `answer`.
    key : str
        The value of `rmtlib.exercises.fingerprint(solution, within)`.

    Examples
    --------
    The solution here is the square root of 10.

    >>> import rmtlib as rmt
    >>> rmt.check(3.162, within=0.005, key="450b3885")
    Right.
    >>> rmt.check(3.2, within=0.005, key="450b3885")
    Close: give more digits.
    >>> rmt.check(3.4, within=0.005, key="450b3885")
    Not yet.
    """
    within = check_number("within", within)
    if answer is None:
        print("No answer yet.")
        return
    array = check_real_array("answer", answer)
    if array.size != 1:
        raise ValueError(f"answer must be one number, got shape {array.shape}")
    value = array.item()
    if _matches_key(value, STEPS_PER_TOLERANCE, within, key):
        print("Right.")
    elif _matches_key(value, _count_rounding_steps(value, within), within, key):
        print("Close: give more digits.")
    else:
        print("Not yet.")


def fingerprint(value: float, within: float) -> str:
    """Compute the key that `check` takes for a solution.

    The key hides the solution from a reader. It does not resist a brute-force search.

    Parameters
    ----------
    value : float
        The solution.
    within : float
        The absolute tolerance, which `check` must be given too.

    Returns
    -------
    str
        Eight hexadecimal digits.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> rmt.exercises.fingerprint(10**0.5, within=0.005)
    '450b3885'
    """
    step_index = round(STEPS_PER_TOLERANCE * value / within, 0) + 0.0  # + 0.0 turns -0.0 into 0.0
    return sha256(f"{within:g} {step_index:.0f}".encode()).hexdigest()[:KEY_LENGTH]


def _matches_key(value: float, step_count: int, within: float, key: str) -> bool:
    """Return whether a number at most `step_count` grid steps from `value` hashes to `key`."""
    steps = range(-step_count, step_count + 1)
    candidates = (value + step * within / STEPS_PER_TOLERANCE for step in steps)
    return any(fingerprint(candidate, within) == key for candidate in candidates)


def _count_rounding_steps(value: float, within: float) -> int:
    """Count the grid steps strictly inside `within` plus half a unit of the last non-zero digit."""
    last_digit_exponent = int(Decimal(repr(value)).normalize().as_tuple().exponent)
    rounding_error = min(10.0**last_digit_exponent / 2, MAX_RELATIVE_ROUNDING * abs(value))
    step_count = STEPS_PER_TOLERANCE * (within + rounding_error) / within
    return round(min(step_count, MAX_SEARCH_STEPS)) - 1
