"""The verdicts of `check`."""

import numpy as np
import pytest

import rmtlib as rmt
from rmtlib.exercises import fingerprint

RIGHT = "Right.\n"
CLOSE = "Close: give more digits.\n"
WRONG = "Not yet.\n"


@pytest.mark.parametrize(
    ("solution", "within", "answer", "expected"),
    [
        (10**0.5, 0.005, 3.16, RIGHT),
        (10**0.5, 0.005, np.array([3.166]), RIGHT),
        (10**0.5, 0.005, 3.2, CLOSE),
        (10**0.5, 0.005, 3.17, CLOSE),
        (10**0.5, 0.005, 3, CLOSE),
        (10**0.5, 0.005, 3.3, WRONG),
        (10**0.5, 0.005, 3.2001, WRONG),  # it has enough digits
        (10**0.5, 0.005, -3.2, WRONG),
        (10**0.5, 0.005, 1e308, WRONG),
        (-294.2, 1, -300, CLOSE),
        (0.3, 0.01, 0, WRONG),
        (0.6, 0.01, 1, WRONG),
        (12, 0.5, 11, WRONG),  # a count that is off by one does not lack digits
        (0, 0.01, -0.0001, RIGHT),
        (1, 0.1, None, "No answer yet.\n"),
    ],
)
def test_check_prints_the_verdict(capsys, solution, within, answer, expected):
    rmt.check(answer, within=within, key=fingerprint(solution, within))
    assert capsys.readouterr().out == expected


def test_fingerprint_matches_a_released_key():
    assert fingerprint(6300**0.5, 1) == "20729f01"


@pytest.mark.parametrize(
    ("answer", "within", "message"),
    [([1, 2], 1, r"answer .* shape \(2,\)"), (np.nan, 1, "answer"), (1, 0, "within")],
)
def test_invalid_argument_is_named(answer, within, message):
    with pytest.raises(ValueError, match=message):
        rmt.check(answer, within=within, key="20729f01")
