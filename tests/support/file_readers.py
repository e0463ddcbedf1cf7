"""Read a directory's files or a notebook's cells, for comparison in a test."""

import nbformat


def read_tree(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def read_cells(path):
    return nbformat.read(path, as_version=4).cells
