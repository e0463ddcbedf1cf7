"""Validate the docstring of every public function, class and method with numpydoc.

Usage: python tools/check_docstrings.py
"""

import inspect
import sys
from importlib import import_module

from numpydoc.validate import validate

import rmtlib
from rmtlib.exercises import fingerprint
from rmtlib.figures import NAMES, style
from rmtlib.sklearn import ProductPCA

# The summary starts on the first line (GL01). Extended Summary and See Also are optional.
IGNORED_CODES = {"GL01", "ES01", "SA01"}
MISSING_EXAMPLE = "EX01"  # accepted for methods, which the example of their class covers
STYLE_FUNCTIONS = ["panels", "histogram", "density", "legend", "legend_above", "note"]


def iter_public_objects():
    """Yield the functions and classes that the manual documents."""
    yield from (getattr(rmtlib, name) for name in rmtlib.__all__)
    yield from (getattr(style, name) for name in STYLE_FUNCTIONS)
    yield from (ProductPCA, fingerprint)
    for name in NAMES:
        module = import_module("rmtlib.figures." + name.replace("/", "."))
        yield from (module.compute, module.draw)


def iter_public_methods(public_object):
    """Yield the public methods that rmtlib defines for a class, inherited ones included."""
    if inspect.isclass(public_object):
        for name, method in inspect.getmembers(public_object, inspect.isroutine):
            module_name = getattr(method, "__module__", None) or ""
            is_function = inspect.isfunction(method) or inspect.ismethod(method)
            if is_function and module_name.startswith("rmtlib") and not name.startswith("_"):
                yield method


def find_errors(documented_object, ignored_codes):
    """Return one message for each numpydoc error of an object."""
    path = f"{documented_object.__module__}.{documented_object.__qualname__}"
    errors = validate(path)["errors"]
    return {f"{path}: {code} {text}" for code, text in errors if code not in ignored_codes}


def main():
    """Print every error, and return the exit status."""
    messages = set()
    for public_object in iter_public_objects():
        messages |= find_errors(public_object, IGNORED_CODES)
        for method in iter_public_methods(public_object):
            messages |= find_errors(method, IGNORED_CODES | {MISSING_EXAMPLE})
    print(*sorted(messages), f"{len(messages)} docstring errors", sep="\n")
    return 1 if messages else 0


if __name__ == "__main__":
    sys.exit(main())
