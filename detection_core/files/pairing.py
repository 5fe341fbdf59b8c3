"""Which images the files describe between them, and which picture shows each."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ..boxes import Floats, Ints, Size
from . import paths
from .brought import Files
from .finding import Finder, best, nearness, place_of
from .rivals import settle_rivals
from .rows import BoxFile, Image

_FEW_FILES = 100  # with more, it is too slow to index the subjects again after each


@dataclass
class Subject:
    """One image, with all that any file says of it."""

    image: Image
    labelled: bool  # some file gives its truth
    size: Size | None = None
    picture: str = ""
    split: str = ""

    @property
    def name(self) -> str:
        shown = self.picture and not paths.is_picture(self.image.name)
        return paths.base(self.picture) if shown else self.image.name


@dataclass
class Pairing:
    brought: Files
    files: dict[str, BoxFile]  # those in use
    subjects: list[Subject] = field(default_factory=list)
    subject_of: dict[str, Ints] = field(default_factory=dict)  # of each file's images, or -1

    def boxes_of(self, key: str) -> Ints:
        """The subject of each of a file's boxes."""
        return self.subject_of[key][self.files[key].image]

    def keys(self, scored: bool) -> list[str]:
        return [key for key, file in self.files.items() if file.scored == scored]

    def covered(self, scored: bool) -> set[int]:
        return {at for key in self.keys(scored) for at in self.subject_of[key].tolist()} - {-1}

    def described(self) -> set[int]:
        """The subjects that any file speaks of."""
        return self.covered(scored=False) | self.covered(scored=True)

    def scales(self, unknown: Size) -> Floats:
        """For each subject, what turns corners from fractions to pixels."""
        return np.tile(np.reshape([each.size or unknown for each in self.subjects], (-1, 2)), 2)

    def finder(self) -> Finder:
        return Finder([subject.image for subject in self.subjects])

    def add(self, image: Image, labelled: bool) -> int:
        self.subjects.append(Subject(image, labelled))
        return len(self.subjects) - 1

    def add_picture(self, path: str, labelled: bool) -> None:
        """One that no file speaks of."""
        image, size = Image(paths.base(path), source=path), self.brought.pictures[path]
        self.subjects.append(Subject(image, labelled, size, path, _folder_split(path)))

    def move(self, key: str, at: int) -> None:
        """Give a file that is about one image to another subject."""
        old, new = self.subjects[self.subject_of[key][0]], self.subjects[at]
        new.size, new.labelled = new.size or old.size, new.labelled or old.labelled
        self.subject_of[key][:] = at
        if old is not new and paths.is_picture(old.image.name):
            remark = f"It names {old.name}, and was taken for {new.name}."
            self.files[key] = self.files[key].with_remark(remark)


def pair(brought: Files) -> Pairing:
    files, adding, correcting = settle_rivals(brought)
    found = Pairing(brought, files)
    for key in found.keys(scored=False):
        _place(found, key, found.finder() if key in adding else None)
        for other in found.subject_of.keys() - {key} if key in correcting else ():
            places = found.subject_of[other]
            places[np.isin(places, found.subject_of[key])] = -1
    _attach_pictures(found)
    # To YOLO, a picture with no label file shows no objects.
    if any(files[key].is_yolo for key in found.keys(scored=False)):
        _add_spare_pictures(found, labelled=True)
    finder = found.finder()
    for key in found.keys(scored=True):
        _place(found, key, finder)
        if len(found.subjects) > len(finder.images) and len(files) < _FEW_FILES:
            finder = found.finder()
    _attach_pictures(found)
    if not found.keys(scored=False):
        _add_spare_pictures(found, labelled=False)
    _tell_splits(found)
    return found


def _place(found: Pairing, key: str, finder: Finder | None) -> None:
    file = found.files[key]
    matched = _matched(found, key, finder) if finder else [None] * len(file.images)
    counts, places = np.bincount(file.image, minlength=len(file.images)), []
    for image, at, count in zip(file.images, matched, counts, strict=True):
        if at is None and (count or not file.scored):
            at = found.add(image, labelled=not file.scored)
        if at is not None:
            found.subjects[at].size = found.subjects[at].size or image.size
        places.append(-1 if at is None else at)
    found.subject_of[key] = np.array(places, np.int64)


def _matched(found: Pairing, key: str, finder: Finder) -> list[int | None]:
    file, decide = found.files[key], found.brought.decisions.decide
    fits = [finder.by_name(image) for image in file.images]
    by_id = [finder.by_id(image) for image in file.images] if file.known_by == "id" else []
    if any(by_id) and by_id != fits:
        counts = {"id": sum(map(bool, by_id)), "name": sum(map(bool, fits))}
        usual = "" if counts["id"] == counts["name"] else max(counts, key=counts.__getitem__)
        options = {"id": "the ids in the truth's file", "name": "the pictures' file names"}
        text = f"{key}: what do its image ids stand for?"
        if not counts["name"] or decide(f"ids:{key}", text, options, usual) == "id":
            fits = by_id
    if any(len(each) > 1 for each in fits):
        home = _home(found, key, [[finder.images[at] for at in each] for each in fits])
        fits = [[at for at in f if _home_of(finder.images[at]) == home] or f for f in fits]
    return finder.one_each(file.images, fits)


def _home_of(image: Image) -> str:
    """The file or folder that lists an image."""
    own_file = paths.image_key(paths.stem(image.source)) == paths.image_key(image.name)
    return place_of(image) if own_file else f"{image.source}/{paths.folder(image.name)}".strip("/")


def _home(found: Pairing, key: str, fits: list[list[Image]]) -> str:
    """Which folder a file is about, where names repeat from one to the next."""
    counts = Counter(home for images in fits for home in dict.fromkeys(map(_home_of, images)))
    likely = best(list(counts), lambda home: (counts[home], *nearness(key, home)[1:2]))
    text = f"{key}: several folders have images of these names. Which is it about?"
    options = {home or ".": home or "the top folder" for home in counts}
    usual = (likely[0] or ".") if len(likely) == 1 else ""
    answer = found.brought.decisions.decide(f"folder:{key}", text, options, usual)
    return "" if answer == "." else answer


def _attach_pictures(found: Pairing) -> None:
    taken = {subject.picture for subject in found.subjects}
    pictures = [path for path in found.brought.pictures if path not in taken]
    finder = Finder([Image(path) for path in pictures])
    bare = [subject for subject in found.subjects if pictures and not subject.picture]

    def fitting(image: Image) -> list[int]:
        place = place_of(image)
        fits = finder.by_name(image)
        if split := paths.split_of(place):
            fits = [at for at in fits if _folder_split(pictures[at]) in ("", split)]
        return best(fits, lambda at: nearness(place, paths.folder(pictures[at])))[:1]

    images = [subject.image for subject in bare]
    for subject, at in zip(bare, finder.one_each(images, list(map(fitting, images))), strict=True):
        if at is not None:
            subject.picture = pictures[at]
            subject.size = subject.size or found.brought.pictures[subject.picture]


def _folder_split(path: str) -> str:
    return paths.split_of(paths.folder(path))


def _add_spare_pictures(found: Pairing, labelled: bool) -> None:
    """Those in a folder where others are the set's. So a run's charts stay out of it."""
    taken = {subject.picture for subject in found.subjects} - {""}
    folders = {paths.folder(path) for path in taken if not (labelled and paths.is_run(path))}
    for path in found.brought.pictures:
        if path not in taken and (paths.folder(path) in folders or not found.files):
            found.add_picture(path, labelled)


def _tell_splits(found: Pairing) -> None:
    lists = found.brought.split_lists
    listed = {key: paths.split_of(paths.base(path)) for path in lists for key in lists[path]}
    for subject in found.subjects:
        places = _home_of(subject.image), paths.folder(subject.picture)
        from_paths = next(filter(None, map(paths.split_of, places)), "")
        own = subject.image
        subject.split = own.split or listed.get(paths.image_key(own.name), from_paths)
