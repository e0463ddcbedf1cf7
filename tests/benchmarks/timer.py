"""Time one expression in the interpreter that runs this file, and save the time and a result.

Usage: python timer.py SETUP TIMED_EXPRESSION RESULT_EXPRESSION OUTPUT.npz

RESULT_EXPRESSION is not timed. In it, `value` is the value of TIMED_EXPRESSION.
"""

import sys
import timeit

import numpy as np

REPEAT_COUNT = 5
SLOW_REPEAT_COUNT = 2
SLOW_SECONDS = 3


def measure_seconds(expression, namespace):
    """Return the shortest wall time of one evaluation, over several repeats."""
    timer = timeit.Timer(expression, globals=namespace)
    call_count, first_seconds = timer.autorange()
    repeat_count = REPEAT_COUNT if first_seconds < SLOW_SECONDS else SLOW_REPEAT_COUNT
    return min(first_seconds, *timer.repeat(repeat_count - 1, call_count)) / call_count


def main(setup, timed_expression, result_expression, output_path):
    """Run the setup and one warm-up evaluation, then time the expression."""
    namespace = {"np": np}
    exec(setup, namespace)
    namespace["value"] = eval(timed_expression, namespace)
    result = eval(result_expression, namespace)
    np.savez(output_path, seconds=measure_seconds(timed_expression, namespace), result=result)


if __name__ == "__main__":
    main(*sys.argv[1:])
