"""The few large files that the web worker loads. Each is gzipped, since a host may not do it."""

import gzip
import io
from collections.abc import Iterator, Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import detection_core

from .... import parcels
from ....model import ASSETS

Files = dict[str, bytes]
APP = ASSETS.parent
_IN_THE_APP = ("app.py", "launcher.py", "requirements.txt", "LICENSE", ".streamlit/config.toml")


def files_in(folder: Path, prefix: str = "") -> Files:
    return {
        prefix + path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def write(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def the_app() -> Files:
    """As in a clone, wherever it is installed."""
    files = files_in(Path(detection_core.__file__).parent, "detection_core/")
    for name in ("assets", "pages", "stage"):
        files |= files_in(APP / name, f"{name}/")
    return files | {name: (APP / name).read_bytes() for name in _IN_THE_APP}


def zipped(files: Mapping[str, bytes], method: int = ZIP_DEFLATED) -> bytes:
    with ZipFile(out := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = ZipInfo(name)  # with no date, so that a rebuild gives the same bytes
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, method)
    return out.getvalue()


def unzipped(path: Path) -> Files:
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def squeezed(data: bytes) -> bytes:
    return gzip.compress(data, mtime=0)


def bundle(files: Mapping[str, bytes]) -> bytes:
    return squeezed(parcels.pack({}, files))


def compiled(files: Files, bytecode: Files, keep_source: bool = False) -> Files:
    """Compiling on arrival would take seconds, so each module that loads comes as bytecode."""

    def entries() -> Iterator[tuple[str, bytes]]:
        for name, data in files.items():
            if name not in bytecode or keep_source:
                yield name, data
            if name in bytecode:
                cached = f"{Path(name).parent.as_posix()}/__pycache__/{Path(name).stem}.cpython-314"
                yield f"{cached}.pyc" if keep_source else f"{name}c", bytecode[name]

    return dict(entries())
