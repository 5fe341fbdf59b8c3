"""What the class numbers of each file stand for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from .overlaps import one_to_one, overlapping_labels
from .pairing import Pairing
from .paths import fold
from .questions import listed
from .readers.coco import RESULTS
from .rows import BoxFile, NameList

Renaming = Mapping[str, str]
_PROOF = 10  # overlapping pairs that it takes to doubt what a format defines


class Reading(NamedTuple):
    meaning: str
    names: Renaming
    source: NameList | None = None


def name_classes(found: Pairing) -> None:
    for key in (*found.keys(scored=False), *found.keys(scored=True)):
        file = found.files[key]
        if file.numbered and len(file):
            found.files[key] = _named(file, _chosen_reading(found, key))
        elif file.beside:
            found.files[key] = _named(file, Reading("", file.beside.by_id, file.beside))


def _named(file: BoxFile, reading: Reading) -> BoxFile:
    labels = [reading.names.get(label, label) for label in file.labels]
    source = reading.source
    return replace(file, labels=labels, beside=source, numbered=file.numbered and not source)


def _chosen_reading(found: Pairing, key: str) -> Reading:
    file = found.files[key]
    if file.is_yolo and file.beside:
        options = [_by_names_file(key, file, file.beside)]
    else:
        options = _distinct(_readings(found, file), file.labels)
    if len(options) < (1 if file.scored else 2):
        return next(iter(options), Reading("", {}))
    pairs = overlapping_labels(found, key)
    counts = dict(file.label_counts())

    def boxes_named(reading: Reading) -> int:
        return sum(count for label, count in counts.items() if label in reading.names)

    def agreeing(reading: Reading) -> int:
        names = reading.names
        return sum(n for (own, true), n in pairs.items() if fold(names.get(own, "")) == fold(true))

    is_defined = file.format == RESULTS and options[0].source and options[0].source.by_id
    from_zero = "0" in set(file.labels) - set(options[0].names)
    usual = options[0] if is_defined and not from_zero else max(options, key=boxes_named)
    rival = max(map(agreeing, options))
    doubted = rival > 2 * agreeing(usual) and rival >= (_PROOF if is_defined else 1)
    if file.scored and (swapped := _swapped(usual, pairs)):
        options, doubted = _distinct([*options, swapped], file.labels), True
    meanings = {
        str(number): f"{each.meaning}: {shown(file.labels, each.names)}"
        + (f" ({agreeing(each):,} of {pairs.total():,} overlapping boxes agree)" if pairs else "")
        for number, each in enumerate(options, 1)
    }
    text = f"{key}: what do its class numbers stand for?"
    taken = "" if doubted else str(options.index(usual) + 1)
    return options[int(found.brought.decisions.decide(f"numbers:{key}", text, meanings, taken)) - 1]


def _distinct(readings: Iterable[Reading], labels: list[str]) -> list[Reading]:
    found: dict[tuple[str | None, ...], Reading] = {}
    for reading in readings:
        if any(names := tuple(map(reading.names.get, labels))):
            found.setdefault(names, reading)
    return list(found.values())


def _swapped(usual: Reading, pairs: Counter[tuple[str, str]]) -> Reading | None:
    """A weak model mixes classes up. One that mostly swaps them has them in another order."""
    likeliest = one_to_one(pairs)
    names = {own: fold(usual.names.get(own, "")) for own in likeliest}
    moved = [own for own, true in likeliest.items() if names[own] != fold(true)]
    swapped = [own for own in moved if fold(likeliest[own]) in {names[each] for each in moved}]
    gained = sum(pairs[own, likeliest[own]] for own in swapped)
    lost = sum(n for (own, true), n in pairs.items() if own in swapped and names[own] == fold(true))
    if gained < 5 or gained < 2 * lost or 20 * gained < pairs.total():
        return None
    return Reading("what the boxes overlap", {**usual.names, **likeliest}, usual.source)


def _by_names_file(key: str, file: BoxFile, names: NameList) -> Reading:
    if (highest := max(map(int, file.labels))) >= len(names.order):
        raise ValueError(
            f"{key}: it has class {highest}, but {names.path} names only 0 to "
            f"{len(names.order) - 1}. Bring the names file that belongs to it"
        )
    return _by_position(names, 0)


def _by_position(names: NameList, first: int) -> Reading:
    numbered = {str(number): name for number, name in enumerate(names.order, first)}
    return Reading(f"places in {names.path}, from {first}", numbered, names)


def _readings(found: Pairing, file: BoxFile) -> Iterator[Reading]:
    """The usual one comes first."""
    others = [other for other in found.files.values() if other.scored != file.scored and len(other)]
    declared = [each for other in others for each in (other.declares, other.beside) if each]
    is_yolo, is_results = file.is_yolo, file.format == RESULTS
    own = [file.beside] if file.beside else []
    lists = [*declared, *own] if is_results else [*own, *declared]
    # Ultralytics counts from 1 in its JSON, and from 0 in its text files.
    firsts = (1, 0) if is_results else (0, 1)
    spelt = {label for other in others if not other.numbered for label in other.labels}
    if not is_yolo and spelt.union(*(each.order for each in lists)) >= set(file.labels):
        yield Reading("names already", {label: label for label in file.labels})
    for names in lists:
        by_id = [Reading(f"ids in {names.path}", names.by_id, names)]
        by_place = [_by_position(names, first) for first in firsts[: 1 if is_yolo else 2]]
        yield from by_place + by_id if is_yolo else by_id + by_place
    if lists or not file.scored:
        return
    if len(spelt) == len(file.labels) == 1 and file.labels[0] in ("0", "1"):
        yield Reading("the one true class", {file.labels[0]: min(spelt)})
    if others and others[0].numbered:
        shifts = [0, -1, 1]
        if others[0].is_yolo and is_yolo:
            shifts = [0]
        elif others[0].is_yolo and is_results:
            shifts = [-1, 0]
        for shift in (each for each in shifts if min(map(int, file.labels)) + each >= 0):
            meaning = f"the truth's numbers{f' {-shift:+}' if shift else ''}"
            yield Reading(meaning, {label: str(int(label) + shift) for label in file.labels})


def shown(labels: list[str], names: Renaming) -> str:
    in_order = sorted(labels, key=lambda label: (len(label), label))
    return listed([f"{label} is {names[label]}" for label in in_order if label in names], 3)


def classes_of(file: BoxFile, used: Sequence[str] = ()) -> list[str]:
    """Those that it declares, then those that it uses, in the order of `used` if that is given."""
    names = file.declares or file.beside
    declared = names.order if names else []
    if file.numbered and file.is_yolo:
        declared = [str(n) for n in range(max(map(int, file.labels), default=-1) + 1)]
    return list(dict.fromkeys([*declared, *used, *file.labels]))
