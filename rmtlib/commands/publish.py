"""Replace a set of files in a directory: all of them, or none."""

import shutil
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp


class RollbackError(Exception):
    """A file could not be replaced, and one that had been replaced could not be restored."""


def replace_files(output_directory: Path, files: dict[str, bytes]) -> None:
    """Write `files`, which maps relative paths to contents. On an error, restore the old files.

    The new files and copies of the old ones are written to a staging directory first, so that
    both the replacement and the rollback consist of renames, which need no disk space.
    """
    staging_directory = Path(mkdtemp(prefix=".partial-", dir=output_directory))
    new_directory = staging_directory / "new"
    backup_directory = staging_directory / "old"
    try:
        for name, content in files.items():
            for directory in new_directory, backup_directory:
                (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (new_directory / name).write_bytes(content)
            if (output_directory / name).exists():
                shutil.copy2(output_directory / name, backup_directory / name)
        with ExitStack() as rollback:
            for name in files:
                path = output_directory / name
                if not path.parent.exists():
                    path.parent.mkdir()
                    rollback.callback(shutil.rmtree, path.parent, ignore_errors=True)
                (new_directory / name).replace(path)
                rollback.callback(_restore_file, path, backup_directory / name)
            rollback.pop_all()
    except RollbackError:
        raise  # the staging directory holds the only copy of an old file
    except BaseException:
        shutil.rmtree(staging_directory, ignore_errors=True)
        raise
    shutil.rmtree(staging_directory, ignore_errors=True)


def _restore_file(path: Path, backup_path: Path) -> None:
    """Move `backup_path` to `path`, or delete `path` if it had no predecessor."""
    try:
        if backup_path.exists():
            backup_path.replace(path)
        else:
            path.unlink()
    except OSError as error:
        raise RollbackError(
            f"a write failed, and {path} could not be restored: {error.strerror}. "
            f"Its earlier version, if any, is {backup_path}. Run the command again."
        ) from error
