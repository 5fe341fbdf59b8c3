"""Whether truth and predictions speak of the same images and the same classes. If not, ask."""

from collections import Counter
from dataclasses import replace

from .classes import classes_of, shown
from .overlaps import one_to_one, overlapping_labels
from .pairing import Pairing
from .paths import fold
from .questions import listed
from .rows import BoxFile


def check_images(found: Pairing) -> None:
    true = [subject.name for subject in found.subjects if subject.labelled]
    for key in found.keys(scored=True) if true else ():
        own = [found.subjects[at] for at in found.subject_of[key].tolist() if at >= 0]
        unknown = [subject.name for subject in own if not subject.labelled]
        shared = len(own) - len(unknown)
        if shared >= len(unknown):
            continue
        text = (
            f"{key}: the truth has {f'only {shared:,}' if shared else 'none'} of its images. "
            f"It has {listed(unknown, 3)}; the truth has {listed(true, 3)}. What should be done?"
        )
        options = {"matching": "score only the images that match"} if shared else {}
        options |= {"same": "they are one image"} if len(own) == len(true) == 1 else {}
        options |= {"all": "count the unmatched as false alarms", "leave": f"leave {key} out"}
        match found.brought.decisions.decide(f"images:{key}", text, options):
            case "matching":
                places = found.subject_of[key]
                places[[at >= 0 and not found.subjects[at].labelled for at in places]] = -1
            case "same":
                found.move(key, 0)
            case "leave":
                del found.files[key]


def check_classes(found: Pairing, ask: bool) -> None:
    """Unless told to `ask`, classes of different names stay apart, with a remark."""
    truths = [found.files[key] for key in found.keys(scored=False)]
    true_counts = sum(map(_counts, truths), Counter[str]())
    true = {fold(name) for truth in truths for name in classes_of(truth)}
    true_names = listed(list(dict.fromkeys(name for truth in truths for name in truth.labels)))
    for key in found.keys(scored=True) if true_counts else ():
        file = found.files[key]
        own, numbered = set(map(fold, classes_of(file))), [f.numbered for f in (file, *truths)]
        if own <= true or all(numbered):
            continue
        differ = _share(_counts(file), true) < 0.5 and _share(true_counts, own) < 0.5
        problem = (
            f"{'Most' if differ else 'Some'} of its classes ({listed(file.labels)}) match none "
            f"of the true classes ({true_names})."
        )
        if any(numbered):
            problem += " A names file would say what the numbers mean."
        pairs = _paired_by_overlap(found, key, own, true)
        options = {"overlap": f"pair them by overlap: {shown(file.labels, pairs)}"} if pairs else {}
        options |= {"keep": "they are different classes"}
        options |= {"leave": f"leave {key} out"} if differ and ask else {}
        text, usual = f"{key}: {problem} What should be done?", "" if differ and ask else "keep"
        match found.brought.decisions.decide(f"classes:{key}", text, options, usual):
            case "overlap":
                labels = [pairs.get(label, label) for label in file.labels]
                found.files[key] = replace(file, labels=labels, numbered=False)
            case "leave":
                del found.files[key]
            case _ if differ and len(options) == 1:
                found.files[key] = file.with_remark(problem)


def _paired_by_overlap(found: Pairing, key: str, own: set[str], true: set[str]) -> dict[str, str]:
    """Of the classes that only one side has, those whose boxes most often coincide."""
    pairs = Counter[tuple[str, str]]() if true <= own else overlapping_labels(found, key)
    apart = {
        pair: n
        for pair, n in pairs.items()
        if fold(pair[0]) not in true and fold(pair[1]) not in own
    }
    return one_to_one(Counter(apart))


def _counts(file: BoxFile) -> Counter[str]:
    counts = Counter[str]()
    for label, count in file.label_counts():
        counts[fold(label)] += count
    return counts


def _share(counts: Counter[str], among: set[str]) -> float:
    return sum(counts[name] for name in among) / counts.total() if counts else 1
