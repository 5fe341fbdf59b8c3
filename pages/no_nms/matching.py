"""The cost of every pair, and the cheapest assignment beside the greedy one."""

import numpy as np

from detection_core.assignment import NO_OBJECT, Assignment
from detection_core.boxes import xyxy_to_cxcywh
from detection_core.one_to_one import GIOU_WEIGHT, L1_WEIGHT, copied, pair_cost
from stage import kit as k

from . import parts
from .runs import DIGITS, LETTERS, SCORE_THRESHOLD, Match, match
from .state import State

MAX_TAGGED = 12  # outlines; among more, only the pairs are named
ROWS, COLUMNS = 6, 4  # of the cost matrix that fit on screen
SPARE = "told “no object”, and learns to score low."
PAIRINGS = {"cheapest": "Cheapest pairs", "greedy": "Greedy pairs", "none": "No pairs"}


def printed(cost: float) -> str:
    return k.fixed(cost, DIGITS)


def view(state: State) -> k.Frame:
    run = match(state.scene)
    shown = run.greedy if state.pairing == "greedy" else run.cheapest
    selected = run.row_of(state.selection("candidates"))
    totals = [
        k.stat("cheapest total", printed(run.cheapest.cost), "cost"),
        k.stat("greedy total", printed(run.greedy.cost), "greedy"),
    ]
    panel = parts.nothing_to_match(state, run)
    if panel:
        panel.insert(0, k.tiles(2, *totals))
    else:
        row, column = _in_focus(run, shown, selected, state.selection("objects"))
        rows, columns = _window(run, row, column)
        tables = (_matrix(run, each, rows, columns, (row, column)) for each in run.both)
        part = (len(rows), len(columns)) != run.cost.shape
        roomy = len(rows) <= 4 and len(columns) < COLUMNS and not part
        panel = [
            k.node("div.assignments" + ".roomy" * roomy, *map(k.stack, totals, tables)),
            k.note("Part of a {} × {} cost matrix.".format(*run.cost.shape)) if part else None,
            _working(run, row, column),
            k.says(fate(run, shown, row), " ", comparison(run)),
        ]
    marks, legend = _marks(run, None if state.pairing == "none" else shown, selected)
    return k.Frame(
        state.scene.shown(0.45),
        marks,
        [parts.tabs(state), *panel, parts.origin(run)],
        [k.tabs("On the picture", state.bind("pairing"), PAIRINGS), parts.drawing(state)],
        legend=legend,
        says=f"Cheapest total {printed(run.cheapest.cost)}, greedy {printed(run.greedy.cost)}",
        draws=state.draws,
    )


def _in_focus(
    run: Match, shown: Assignment, row: int | None, column: int | None
) -> tuple[int, int]:
    """The pair to work out: the selected box's, or else that of the surest spare prediction."""
    if column is not None and column < len(run.objects):
        paired = shown.object_of == column
        return int(paired.argmax() if paired.any() else run.cost[:, column].argmin()), column
    if row is None:
        row = int(np.where(shown.object_of == NO_OBJECT, run.found.score, -1).argmax())
    own = int(shown.object_of[row])
    return row, int(run.cost[row].argmin()) if own == NO_OBJECT else own


def _window(run: Match, row: int, column: int) -> tuple[list[int], list[int]]:
    """The pair in focus, its closest rivals, and whoever has the objects on show."""
    columns = list(dict.fromkeys([column, *np.argsort(run.cost[row]).tolist()]))[:COLUMNS]
    holders = [p for each in run.both for p, o in each.pairs if o in columns]
    others = np.argsort(run.cost[:, columns].min(axis=1)).tolist()
    return sorted(list(dict.fromkeys([row, *holders, *others]))[:ROWS]), sorted(columns)


def _matrix(
    run: Match, pairs: Assignment, rows: list[int], columns: list[int], focus: tuple[int, int]
) -> k.Node:
    def cell(row: int, column: int) -> k.Node:
        text, style = printed(run.cost[row, column]), ".worked" * ((row, column) == focus)
        if pairs.object_of[row] != column:
            return k.node(f"span.pair{style}", text)
        tint = f"--tint:{k.class_colour(column)}"
        return k.node(f"b.pair.made{style}", text, style=tint, title="paired")

    def told(row: int) -> k.Node:
        own = pairs.object_of[row]
        return k.node("span.off", "none") if own == NO_OBJECT else k.node("b", LETTERS[own])

    letters = (k.tint(LETTERS[column], k.class_colour(column)) for column in columns)
    body = [[run.tag(row), *(cell(row, c) for c in columns), told(row)] for row in rows]
    table = k.table(["", *letters, k.term("told", "no object")], body)
    return k.node("div.many" if len(columns) == COLUMNS else "div", table)


def _working(run: Match, row: int, column: int) -> k.Node:
    terms, result = run.terms, printed(run.cost[row, column])
    values = [float(each[row, column]) for each in (terms.chance, terms.l1, terms.giou)]
    chance, l1, giou = k.operands(lambda *v: float(pair_cost(*np.array(v))), values, result)

    def line(chance: k.Child, l1: k.Child, giou: k.Child) -> list[k.Child]:
        return ["(1 − ", chance, f") + {L1_WEIGHT} × ", l1, f" + {GIOU_WEIGHT} × (1 − ", giou, ")"]

    names = k.term("chance", "class chance"), k.term("L1", "L1 distance"), k.term("GIoU")
    numbers = line(chance, l1, f"({giou})" if giou.startswith("−") else giou)
    return k.formula(
        (k.term("cost", "matching cost"), *line(*names)),
        (f"{run.tag(row)}, {LETTERS[column]}", *numbers, " = ", k.node("b", result)),
    )


def fate(run: Match, shown: Assignment, row: int) -> str:
    tag, own = run.tag(row), shown.object_of[row]
    if own != NO_OBJECT and own != run.cheapest.object_of[row]:
        return f"Only greedy gives {LETTERS[own]} to {tag}."
    if own != NO_OBJECT:
        return f"{tag} gets {LETTERS[own]}: it is taught that box and class."
    if (first := copied(run.found, shown)[row]) >= 0:
        return (
            f"{tag} is a near-copy of {run.tag(first)}, which has "
            f"{LETTERS[shown.object_of[first]]}. So it is {SPARE}"
        )
    return f"Every object is taken, so {tag} is {SPARE}"


def comparison(run: Match) -> str:
    cheapest, greedy = run.both
    lacking = len(run.objects) - len(cheapest.pairs)
    short = f" {k.counted(lacking, 'object gets', 'objects get')} no prediction." * bool(lacking)
    others = [pair for pair in greedy.pairs if pair not in cheapest.pairs]
    if not others:
        return f"Greedy finds the same pairs here.{short}"
    if printed(greedy.cost) == printed(cheapest.cost):
        return f"Greedy finds other pairs, of the same total.{short}"
    row, column = min(others, key=lambda pair: (run.cost[pair], pair))
    return (
        f"Greedy would take {run.tag(row)} for {LETTERS[column]}, and end "
        f"{printed(greedy.cost - cheapest.cost)} dearer.{short}"
    )


def _marks(
    run: Match, shown: Assignment | None, selected: int | None
) -> tuple[list[k.Mark], list[k.Node | None]]:
    count = len(run.found)
    object_of = shown.object_of if shown else np.full(count, NO_OBJECT)
    surest = np.argsort(-run.found.score, kind="stable")[: parts.FEW]
    outlined = object_of != NO_OBJECT
    outlined[surest] |= (run.found.score[surest] >= SCORE_THRESHOLD) | (count <= parts.FEW)
    outlined |= np.arange(count) == selected
    marks: list[k.Mark] = [k.Cloud(run.found.xyxy[~outlined], 0.2, palette=[k.GREY])]
    marks += parts.true_boxes(run, [k.class_colour(o) for o in range(len(run.objects))])
    for row in np.flatnonzero(outlined).tolist():
        tag, own = run.tag(row), int(object_of[row])
        if not shown:
            marks.append(parts.predicted(run, row, k.INK, f"{tag} {run.found.score[row]:.2f}"))
        elif own == NO_OBJECT:
            spare_tag = f"{tag} no object" * (int(outlined.sum()) <= MAX_TAGGED or row == selected)
            marks.append(parts.predicted(run, row, k.GREY, spare_tag, faded=True))
        else:
            marks.append(parts.predicted(run, row, k.class_colour(own), f"{tag} → {LETTERS[own]}"))
    for row, own in shown.pairs if shown else ():
        ends = xyxy_to_cxcywh([run.found.xyxy[row], run.objects.xyxy[own]])[:, :2].tolist()
        link, colour = [[*ends[0], *ends[1]]], k.class_colour(own)
        marks += [k.Lines(link, "#fff", 6, 0.85), k.Lines(link, colour, 3)]
        marks += [k.Dot(end, colour) for end in ends]
    spare = shown and (object_of[outlined] == NO_OBJECT).any()
    return marks, [
        k.key("solid", "true box"),
        k.key("dashed", "prediction, in its object's colour" if shown else "prediction"),
        k.key("line", "a pair") if shown and shown.pairs else None,
        k.key("faded", "told “no object”") if spare else None,
        None if outlined.all() else k.key("thin", "other predictions"),
    ]
