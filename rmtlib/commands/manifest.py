"""`manifest.json`: the settings, versions and verdicts of each item in an output directory."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

MANIFEST_NAME = "manifest.json"
REQUIRED_KEYS = {"reduced", "versions"}  # of an entry, in every version of rmtlib


def read_manifest(output_directory: Path) -> dict[str, Any]:
    """Return the entries of earlier runs, by item. Refuse another program's manifest."""
    path = output_directory / MANIFEST_NAME
    if not path.exists():
        return {}
    with suppress(ValueError, AttributeError):  # not JSON, or not an object of objects
        manifest = json.loads(path.read_bytes())
        if all(entry.keys() >= REQUIRED_KEYS for entry in manifest.values()):
            return manifest
    raise FileExistsError(f"its {MANIFEST_NAME} is not rmtlib's; move that file or change --out")


def format_manifest(manifest: dict[str, Any]) -> str:
    """Format `manifest` as JSON."""
    return json.dumps(manifest, indent=1) + "\n"
