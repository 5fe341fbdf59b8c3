"""DETR's boxes after each decoder layer, and where one query looks."""

import numpy as np

from detection_core.boxes import Floats, Size
from detection_core.pretrained.detr import LAYERS, PATCH, input_size
from detection_core.suppression_record import Suppression
from stage import kit as k

from . import parts
from .runs import QUERIES, SCORE_THRESHOLD, Layers
from .state import State

LEDE = "Scrub through DETR's layers and watch the near-copies. Click a box to see where it looks."
SURE = k.class_colour(1)
COPIES = "near-copy", "near-copies"


@k.action(undo=k.Undo.NONE)
def next_copy(state: State) -> State:
    if not state.depth or not (layers := state.decoded):
        return state
    copies = np.flatnonzero(layers.at(state.skipped, state.depth).suppressed_by >= 0).tolist()
    later = [query for query in copies if state.query is None or query > state.query]
    return state.but(query=next(iter(later or copies), state.query))


def view(state: State) -> k.Frame:
    picture, layers, layer = state.scene.shown(), state.decoded, state.depth
    if not layers:
        photo = k.has_photos(state.scene)
        words = "DETR has not read this photo yet." if photo else "DETR needs a photo."
        ask = [parts.tabs(state), k.says(words), parts.detect(state) if photo else None]
        lede = (
            "Press Detect." if k.can_detect(state.scene) else "Choose a bundled photo under Scene."
        )
        return k.Frame(picture, [], [*ask, k.note("No matching runs here.")], [], lede=lede)

    run = layers.at(state.skipped, layer) if layer else None
    passed = int(run.passed.sum()) if run else 0
    copies = layers.copies(state.skipped)[layer - 1] if layer else 0
    told = story(state, layers)
    marks, legend = _marks(state, layers, run) if run else ([], [])
    panel = [
        parts.tabs(state),
        k.stats(
            k.stat("queries", str(QUERIES)),
            k.node("span", "→"),
            k.stat(f"score {SCORE_THRESHOLD} or more", str(passed), "passed", "score"),
            k.node("span", "→"),
            k.stat("near-copies", str(copies), "copies"),
        ),
        _table(state, layers),
        k.says(told if state.query is None or not run else query_story(state, layers, state.query)),
        k.note(
            "DETR altered: it was not trained to run without self-attention. "
            if state.skipped
            else "DETR's real output. ",
            "No matching runs here, and NMS only counts the near-copies.",
        ),
    ]
    controls = [
        k.stepper(layer, LAYERS, "Decoder layer", 900, "" if layer else "before the first"),
        k.switch("Skip self-attention", state.bind("skipped")),
        k.group(
            k.number("Query #", state.bind("query")),
            k.button("Next near-copy", next_copy, disabled=not copies),
            k.button("All boxes", k.set_field, "query", None, None, disabled=state.query is None),
        ),
    ]
    washed = picture._replace(wash=0.35 if run and state.query is None else 0)
    return k.Frame(washed, marks, panel, controls, (), LAYERS, legend, lede=LEDE, says=told)


def _table(state: State, layers: Layers) -> k.Node:
    def row(
        title: k.Node, texts: list[str], strengths: list[float], colour: str, on: bool
    ) -> k.Node:
        cells = (
            k.node(
                "span.pair.shaded" + ".worked" * (on and layer == state.depth),
                text,
                style=f"--tint:{colour};--strength:{strength * 55:.0f}%",
            )
            for layer, (text, strength) in enumerate(zip(texts, strengths, strict=True), 1)
        )
        return [title, *cells]

    def copies(skipped: bool) -> k.Node:
        counts = layers.copies(skipped)
        strengths = [(count / most) ** 0.5 for count in counts]
        on = skipped == state.skipped
        title = k.node("b" if on else "span", "skipped" if skipped else "as trained")
        return row(title, list(map(str, counts)), strengths, k.BAD, on)

    def scores(query: int) -> k.Node:
        values = [float(run.detections.score[query]) for run in layers.runs[state.skipped]]
        texts = [k.against(value, SCORE_THRESHOLD) for value in values]
        face, on = k.node("span", f"#{query}"), "true" if query == state.query else None
        title = k.button(face, k.set_field, "query", None, query, style="look", aria_current=on)
        return row(title, texts, values, SURE, True)

    most = max(1, *layers.copies(False), *layers.copies(True))
    numbers = [str(layer + 1) for layer in range(LAYERS)]
    tables = [k.table(["Copies in layer", *numbers], [copies(False), copies(True)])]
    followed = layers.first_copy(state.skipped) if state.query is None else state.query
    if followed is not None and state.depth:
        rival = layers.rival(state.skipped, state.depth, followed)
        rows = [scores(query) for query in sorted({followed, followed if rival is None else rival})]
        tables.append(k.table(["Score in layer", *numbers], rows))
    return k.node("div.by-layer", *tables)


def story(state: State, layers: Layers) -> str:
    layer, counts = state.depth, layers.copies(state.skipped)
    if not layer:
        return f"Before the first layer, DETR's {QUERIES} queries have seen nothing. Press Play."
    now, usual = counts[layer - 1], layers.copies(False)[layer - 1]
    has = f"layer {layer} has {k.counted(now, *COPIES) if now else 'no near-copy'}"
    if not layers.at(state.skipped, layer).passed.any():
        return f"After layer {layer}, no query scores {SCORE_THRESHOLD} or more."
    if state.skipped:
        why = " No query can hear that another has its object." * (now > usual)
        return f"With self-attention skipped, {has}, against {usual} as trained.{why}"
    if layer == 1:
        why = " Each query has looked once, and none has heard what the others found." * bool(now)
        return f"{has.capitalize()}.{why}"
    if now < counts[0]:
        end = "" if now else " NMS would have nothing to drop."
        return (
            f"{has.capitalize()}, down from {counts[0]} in layer 1. The queries now hear each "
            f"other, through self-attention.{end}"
        )
    return f"{has.capitalize()}, and layer 1 had {counts[0] or 'none'}."


def query_story(state: State, layers: Layers, query: int) -> str:
    run = layers.at(state.skipped, state.depth)
    name = layers.decodings.names[run.detections.class_id[query]]
    score = k.against(run.detections.score[query], SCORE_THRESHOLD)
    says = f"After layer {state.depth}, #{query} says “{name}” with score {score}"
    if (winner := run.suppressed_by[query]) >= 0:
        return f"{says}. It is a near-copy of #{winner}."
    earlier = layers.runs[state.skipped][: state.depth - 1]
    copied = [(n, each.suppressed_by[query]) for n, each in enumerate(earlier, 1)]
    before = [f" In layer {n} it was a near-copy of #{q}." for n, q in copied if q >= 0]
    if not run.passed[query]:
        return f"{says}, too low to count.{''.join(before[-1:])}"
    others = int((run.suppressed_by == query).sum())
    copy = f"{k.counted(others, 'other query copies', 'other queries copy')} it"
    return f"{says}, and {copy if others else 'NMS would keep it'}.{''.join(before[-1:])}"


def _marks(state: State, layers: Layers, run: Suppression) -> tuple[list[k.Mark], list[k.Node]]:
    xyxy, copy, query = run.detections.xyxy, run.suppressed_by >= 0, state.query
    if query is None:
        marks: list[k.Mark] = [
            k.prediction(box, SURE, weight=2) for box in xyxy[run.passed & ~copy].tolist()
        ]
        for row in np.flatnonzero(copy).tolist():
            tag = f"#{row} copy" if copy.sum() <= parts.FEW else ""
            marks.append(k.prediction(xyxy[row].tolist(), k.BAD, tag, fill=0.16))
        keys = [k.key("dashed", f"scores {SCORE_THRESHOLD} or more", SURE)]
        return marks, keys + [k.key("fill", "near-copy", k.BAD)] * bool(copy.any())

    look = layers.decodings.look(state.skipped, state.depth - 1, query)
    patches, strength = _patches(look, state.scene.size), look.ravel()
    lit = strength > 0
    marks = [
        k.Cloud(np.array([(0, 0, *state.scene.size)], float), 0.55, palette=[k.INK], weight=0),
        k.Cloud(xyxy[run.passed], 0.45, palette=["#fff"]),
        k.Cloud(patches[lit], 0.1 + 0.8 * strength[lit], palette=[k.INTERSECTION], weight=0),
    ]
    keys = [k.key("fill", f"where #{query} looks", k.INTERSECTION)]
    for each in (layers.rival(state.skipped, state.depth, query), query):
        if each is not None:
            colour = k.BAD if copy[each] else SURE if run.passed[each] else k.GREY
            tag = f"#{each} {k.against(run.detections.score[each], SCORE_THRESHOLD)}"
            marks.append(k.prediction(xyxy[each].tolist(), colour, tag, weight=2, clear=True))
            kind = "near-copy" if copy[each] else "counts" if run.passed[each] else "scores too low"
            keys.append(k.key("dashed", f"#{each}: {kind}", colour))
    return marks, [*keys, k.key("thin", "other boxes")]


def _patches(look: Floats, size: Size) -> Floats:
    """Each patch's corners, row by row."""
    y, x = np.indices(look.shape).reshape(2, -1)
    side = PATCH * np.divide(size, input_size(size))
    return np.asarray(np.column_stack([x, y, x + 1, y + 1]) * np.tile(side, 2))
