"""Two sets of boxes in one role that describe the same images: which count?"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from .brought import Files
from .finding import loose_key
from .grouping import split_of_file
from .rows import BoxFile


class Settled(NamedTuple):
    used: dict[str, BoxFile]
    adding: set[str]  # files whose truth is for the images of an earlier one
    correcting: set[str]  # those of them that take its place there


def settle_rivals(files: Files) -> Settled:
    found = Settled(dict(files), set(), set())
    first_with: dict[tuple[bool, str], str] = {}
    for key, file in files.items():
        images = [(file.scored, loose_key(image.name)) for image in file.images if len(file)]
        earlier = Counter(first_with[image] for image in images if image in first_with)
        first_with |= {image: key for image in images if image not in first_with}
        for other, shared in earlier.most_common(1):
            splits = {split_of_file(file), split_of_file(files[other])}
            few = 2 * shared <= min(len(images), len(files[other].images))
            if other not in found.used or few or (len(splits) == 2 and "" not in splits):
                continue
            match _answer(files, other, key):
                case "first":
                    del found.used[key]
                case "second":
                    del found.used[other]
                case "both":
                    found.adding.add(key)
                case "corrects":
                    found.adding.add(key)
                    found.correcting.add(key)
                case "first predicts":
                    found.used[other] = files[other].as_role(scored=True)
                case "second predicts":
                    found.used[key] = file.as_role(scored=True)
    return found


def _answer(files: Files, first: str, second: str) -> str:
    options = {"second": f"use only {second}", "first": f"use only {first}", "both": "use both"}
    if files[second].scored:
        text = f"{first} and {second} both hold predictions for the same images. Which count?"
        return files.decisions.decide(
            f"rivals:{second}", text, options, _twin(files, first, second)
        )
    options = {
        "second predicts": f"{second} holds the predictions",
        "first predicts": f"{first} holds the predictions",
        **{answer: f"{meaning} as truth" for answer, meaning in options.items()},
        "apart": "they are different images with the same names",
    }
    if 2 * len(files[second].images) <= len(files[first].images):
        options = {"corrects": f"{second} corrects the labels of its own images"} | options
    text = f"{first} and {second} are about the same images and have no scores. Which is which?"
    return files.decisions.decide(f"rivals:{second}", text, options)


def _twin(files: Files, first: str, second: str) -> str:
    """Ultralytics can write one run as text and as JSON. The one in the truth's units is used."""
    a, b = files[first], files[second]
    if a.score is None or b.score is None or a.format == b.format or len(a) != len(b):
        return ""
    if not np.allclose(np.sort(a.score), np.sort(b.score), atol=1e-4):
        return ""
    in_fractions = any(file.in_fractions for file in files.values() if not file.scored)
    return "first" if a.in_fractions == in_fractions else "second"
