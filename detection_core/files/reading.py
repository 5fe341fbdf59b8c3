"""From the bytes of box files to `BoxFile`s."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PureWindowsPath

from charset_normalizer import from_bytes

from .coco import RESULTS, name_results, read_coco
from .csv_boxes import find_header, read_csv
from .rows import MAX_FILE_BYTES, BoxFile
from .voc import read_voc
from .yolo import SCORE_COLUMNS, holds_numbers, read_names, read_yaml_names, read_yolo

BOX_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".xml", ".names", ".labels", ".yaml", ".yml")


@contextmanager
def naming(file_name: str) -> Iterator[None]:
    """Put the file's name in front of any complaint."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{file_name}: {error}") from None
    except RecursionError:
        raise ValueError(f"{file_name}: it is nested too deeply to be a label file") from None


def _text(data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB for a box file")
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise ValueError("it is not a text file")
    return str(text)


def _read(name: str, text: str, names: Sequence[str], score_column: str) -> BoxFile | list[str]:
    path = PureWindowsPath(name)  # which knows both kinds of slash
    match path.suffix.lower():
        case ".json":
            return read_coco(text)
        case ".xml":
            return read_voc(text, path.stem)
        case ".yaml" | ".yml":
            return read_yaml_names(text)
        case ".csv" | ".tsv":
            return read_csv(text)
        case ".txt" if len(find_header(text)[2]) >= 4:
            return read_csv(text)
        case ".txt" if holds_numbers(text):
            return read_yolo(text, path.stem, names, score_column)
        case ".txt" | ".names" | ".labels":
            return read_names(text)
    raise ValueError(f"a box file's name ends in one of {', '.join(BOX_SUFFIXES)}")


def read_boxes(files: Mapping[str, bytes], *, score_column: str = "last") -> dict[str, BoxFile]:
    """Read files that belong together, given as {name: bytes}.

    A names file or data.yaml names the classes of YOLO files, and a COCO instances file those
    of a results list. `score_column` is "last" or "second", for YOLO rows that have a score.
    """
    if score_column not in SCORE_COLUMNS:
        raise ValueError(f"score_column must be one of {SCORE_COLUMNS}, got {score_column!r}")
    found: dict[str, BoxFile] = {}
    names: list[str] = []
    for name, data in files.items():
        with naming(name):
            content = _read(name, _text(data), (), score_column)
        if isinstance(content, BoxFile):
            found[name] = content
        else:
            names = content

    instances = next((file for file in found.values() if file.category_ids), None)
    for name, file in found.items():
        if names and file.format.startswith("YOLO"):
            with naming(name):
                stem = PureWindowsPath(name).stem
                found[name] = read_yolo(_text(files[name]), stem, names, score_column)
        elif instances and file.format == RESULTS:
            found[name] = name_results(file, instances)
    return found
