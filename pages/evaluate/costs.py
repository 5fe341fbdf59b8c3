"""The two tabs that say why mAP is low: by kind of mistake, and by class."""

from collections.abc import Sequence

from detection_core import Mistake
from detection_core.mistakes import class_costs
from stage import kit as k

from .looks import PLURALS, Look
from .marks import MISSED
from .scoring import Scoring
from .state import look_at

MAX_CLASSES = 8
REMEDIES = {
    Mistake.DUPLICATE: "Try a lower NMS threshold.",
    Mistake.POOR_OVERLAP: "The boxes are near their objects, but too far off.",
    Mistake.WRONG_CLASS: "Confusion shows which classes are mixed up.",
    Mistake.BOTH: "These boxes are loosely on objects of other classes.",
    Mistake.BACKGROUND: "See whether these are objects that nobody labelled.",
    Mistake.MISS: "No box comes near enough to mend.",
}


def link(text: str, look: Look, now: Look | None, **attributes: str | None) -> k.Node:
    """Pressing it again puts the look away."""
    return k.button(
        k.node("span", text),
        look_at,
        None if look == now else look.model_dump(),
        style="look",
        aria_current="true" if look == now else None,
        **attributes,
    )


def _gain(gain: float, most: float, colour: str) -> list[k.Child]:
    return [k.bar(max(gain, 0) / (most or 1), colour), f"{gain:+z.4f}"]


def _table(header: Sequence[str], rows: Sequence[Sequence[k.Child]]) -> k.Node:
    return k.node("div.costs", k.table([*header, "", "mAP gain"], rows))


def by_mistake(scoring: Scoring, now: Look | None, warning: k.Node | None) -> list[k.Node | None]:
    counts, gains = scoring.mistakes.counts, scoring.mistakes.gains
    worst = max(gains, key=lambda kind: gains[kind])
    rows = [
        [
            link(name, Look(at="mistake", which=kind), now, data_term=name),
            f"{counts[kind]:,} {'FN' if kind == Mistake.MISS else 'FP'}",
            *_gain(gains[kind], gains[worst], MISSED if kind == Mistake.MISS else k.BAD),
        ]
        for kind, name in PLURALS.items()
    ]
    clicked = [kind for kind in gains if now and now.at == "mistake" and now.which == kind]
    if helping := [kind for kind in (*clicked, worst) if gains[kind] > 0]:
        kind = helping[0]
        does = "gives" if kind in clicked else "gains most:"
        mended = scoring.result.mean_ap + gains[kind]
        text = f"Mending “{PLURALS[kind]}” {does} mAP {mended:.4f}. {REMEDIES[kind]}"
    elif any(counts.values()):
        text = "Mending any one kind would leave mAP as it is."
    else:
        text = "There are no mistakes to mend."
    nearly = int(scoring.result.missed.sum()) - counts[Mistake.MISS]
    more = f" {nearly:,} more FN would be found by mending a box." if nearly else ""
    note = k.note(f"Click a kind to see it. As in mAP, every score counts.{more}")
    return [_table(["mistake", "count"], rows), note, warning or k.says(text)]


def by_class(scoring: Scoring, now: Look | None, warning: k.Node | None) -> list[k.Node | None]:
    curves, names, costs = scoring.result.curves, scoring.data.names, class_costs(scoring.result)
    if not costs:
        return [warning]
    worst, most = next(iter(costs.items()))
    rows = [
        [
            link(k.shortened(names[class_id], 16), Look(at="class", which=class_id), now),
            f"{curves[class_id].objects:,}",
            f"{curves[class_id].ap:.3f}",
            *_gain(cost, most, k.BAD),
        ]
        for class_id, cost in list(costs.items())[:MAX_CLASSES]
    ]
    text = "Every class has an AP of 1."
    if most:
        objects = k.counted(curves[worst].objects, "object")
        text = f"No class has a lower AP than {k.shortened(names[worst])}, with {objects}."
        text += " In mAP each class counts the same, however rare." * (len(costs) > 1)
    some = f"The worst {MAX_CLASSES} of {len(costs):,}. " * (len(costs) > MAX_CLASSES)
    note = k.note(f"{some}Click a class to see it.")
    return [_table(["class", "objects", "AP"], rows), note, warning or k.says(text)]
