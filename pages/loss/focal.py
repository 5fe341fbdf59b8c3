"""Focal loss on the whole grid: the many easy cells fade, and the few hard ones are heard."""

import numpy as np

from detection_core.focal import Balance, focal_balance, focal_loss
from detection_core.loss import EPSILON, cross_entropy
from stage import kit as k

from .state import MAX_GAMMA, State
from .whole_grid import EMPTY, FULL, cell_legend, cell_marks, object_cells, percent
from .working import FLOOR_REASON, addends, total

GAMMAS = np.linspace(0, MAX_GAMMA, 51)
KINDS = (("objects", FULL), ("empty", EMPTY))
CODE = (focal_loss, cross_entropy, focal_balance)


def view(state: State) -> k.Frame:
    full = object_cells(state)
    cells, pcs = (int(full.sum()), int((~full).sum())), (state.hard_pc, state.empty_pc)
    now, curve = (focal_balance(cells, pcs, gamma) for gamma in (state.gamma, GAMMAS))
    # Rounded, so that a dead heat is exactly a half.
    share, shares = round(float(now.empty_share), 9), curve.empty_share.round(9)
    loss, printed = total(float(now.total)), percent(share) if now.total else "–"
    series = [
        k.Series("", GAMMAS, shares, EMPTY, shaded=True),
        k.Series("", GAMMAS, shares, EMPTY),
        k.Series("", [state.gamma], [share], k.ACCENT, dots=True),
    ]
    panel = [
        k.stats(
            k.stat("from empty cells", printed, "share"),
            k.stat("focal loss", loss, "loss"),
        ),
        _table(cells, now, loss),
        k.small_plot(series, "gamma", "empty cells' share", (0, MAX_GAMMA), 135),
        _verdict(state, cells, now, float(shares[0]), share),
    ]
    controls = [
        k.slider("Gamma", state.bind("gamma"), k.short(state.gamma, 6), step=0.1),
        k.slider("Grid size", state.bind("grid_size")),
        k.slider("pc with an object", state.bind("hard_pc")),
        k.slider("pc in empty cells", state.bind("empty_pc")),
    ]
    depths = (0.3 + 0.55 * (1 - share), 0.3 * share) if now.total else (0.3, 0)
    return k.Frame(
        state.scene.shown(),
        cell_marks(state, full, *depths),
        panel,
        controls,
        legend=cell_legend(state, full, "Deeper: more of the loss. Simulated pc"),
        lede="Slide gamma: focal loss turns down the cells that are nearly right already.",
        says=f"focal loss = {loss} at gamma {k.short(state.gamma, 6)} (simulated predictions)",
        draws="objects",
    )


def _table(cells: tuple[int, int], now: Balance, loss: str) -> k.Node:
    one, rows = now.one_cell, []
    for kind, result in enumerate(addends(now.sums.tolist(), loss)):
        values = [cells[kind], one.factor[kind], one.log_loss[kind]]
        _, factor, log_loss = k.operands(lambda n, a, b: n * a * b, values, result, 3)
        factor = f"{one.factor[kind]:.0e}" if one.factor[kind] and not float(factor) else factor
        row: list[k.Child] = [k.tint(*KINDS[kind]), k.short(one.p[kind], 6), str(cells[kind])]
        rows.append([*row, f"× {factor}", f"× {log_loss}", f"= {result}"])
    chance = k.term("p", "chance of the right answer")
    power = [*k.term("(1 − p)", "focal factor"), k.node("sup", "\N{GREEK SMALL LETTER GAMMA}")]
    return k.table(["", chance, "cells", power, "−ln p", "loss"], rows)


def _verdict(
    state: State, cells: tuple[int, int], now: Balance, plain: float, share: float
) -> k.Node:
    if not cells[0]:
        return k.says("No cell has an object. Drag on the picture to draw one.")
    if ((now.one_cell.p < EPSILON) & (now.sums > 0)).any():
        return k.says(FLOOR_REASON)
    if not now.total:
        return k.says("Every cell's pc is right, so there is no loss.", tone="good")
    if not now.sums.all():
        kind = "Empty cells" if now.sums[0] else "The objects"
        return k.says(f"{kind} add nothing here, so gamma cannot shift the balance.")
    tone = "bad" if share > 0.5 else "good"
    if not state.gamma:
        return k.says(
            f"At gamma 0 this is log-loss, and {percent(share)} of it comes from "
            f"{k.counted(cells[1], 'empty cell')}. Raise gamma.",
            tone=tone,
        )
    of_object, of_empty = now.one_cell.p.round(9)
    if of_object == of_empty:
        return k.says(
            f"Every cell is equally wrong, so all fade alike. The share stays at {percent(share)}.",
            tone=tone,
        )
    easier, goes = ("empty cells", "falls") if of_empty > of_object else ("objects", "rises")
    before, after = percent(plain), percent(share)
    change = f"stays near {after}" if before == after else f"{goes} from {before} to {after}"
    return k.says(
        f"The {easier} are nearer right, so they fade more. The empty cells' share {change}.",
        tone=tone,
    )


def exhibits(state: State) -> list[k.Exhibit]:
    p = np.linspace(0.01, 1, 100)
    series = [
        k.Series("gamma 0: log-loss", p, focal_loss(p, 1, 0).terms, k.GREY, dashed=True),
        *(
            k.Series(f"gamma {gamma}", p, focal_loss(p, 1, gamma).terms, k.class_colour(index))
            for index, gamma in enumerate((1, 2, 5))
        ),
    ]
    chart = k.Chart(series, "p, the chance given to the right answer", "loss of one cell")
    return [k.Exhibit("What gamma does to one cell", chart)]


def as_python(state: State) -> str:
    return k.script(
        """
        import numpy as np
        from detection_core import Grid, Objects, encode
        from detection_core.focal import focal_loss

        objects = {objects}
        grid = Grid({state.grid_size}, {state.scene.size}, {classes})
        y = encode(objects, grid).tensor[..., 0]
        pc = np.where(y, {state.hard_pc}, {state.empty_pc})  # simulated
        terms = focal_loss(pc, y, gamma={state.gamma}).terms
        print("loss", format(terms.sum(), "z.4f"))
        print("of which from empty cells", format(terms[y == 0].sum(), "z.4f"))
        """,
        objects=k.objects_source(state.scene.objects_inside()),
        state=state,
        classes=len(state.scene.names),
    )
