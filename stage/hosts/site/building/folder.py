"""Putting a build in its folder, without harm to anything else there."""

import json
from pathlib import Path

from ....refusal import Refused
from .bundles import Files, write

RECORD = "detection-lab-site.json"  # lists what the build wrote, which the next one replaces


def earlier_build(folder: Path) -> list[Path]:
    """Its files. Raises `Refused` unless the folder is new, empty or an earlier build."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return []
    try:
        paths = [(folder / name).resolve() for name in json.loads((folder / RECORD).read_bytes())]
    except (OSError, ValueError, TypeError):
        raise Refused(
            f"{folder} is neither empty nor an earlier build, so nothing was written. "
            "Name a new folder."
        ) from None
    return [path for path in paths if folder.resolve() in path.parents]


def replace(folder: Path, files: Files) -> None:
    """What the lecturer has added, such as .git or CNAME, stays."""
    old = earlier_build(folder)
    names = [path.relative_to(folder.resolve()).as_posix() for path in old]
    # Both builds are listed until the end, so that one cut short can still be replaced.
    write({RECORD: json.dumps([*names, *files]).encode(), **files}, folder)
    for path, name in zip(old, names, strict=True):
        if name not in files:
            path.unlink(missing_ok=True)
    for path in sorted({each for file in old for each in file.parents}, reverse=True):
        if folder.resolve() in path.parents and path.is_dir() and not any(path.iterdir()):
            path.rmdir()
    write({RECORD: json.dumps(list(files)).encode()}, folder)
