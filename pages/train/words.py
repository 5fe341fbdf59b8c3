"""The sentences about the weights on show, and about one cell's answer."""

from detection_core.learning.training import Checkpoint, Recipe
from detection_core.suppression_record import Suppression
from stage import kit as k

from .cell import PASSES, Cell
from .state import State

LEARNED_NOTHING = 0.05  # mAP50


def trouble(state: State) -> k.Node | None:
    """Why the run on show is not where it was asked to be."""
    run = state.run_on_show
    if run and run.repeating:
        return k.says(
            f"Repeating this run from its seed: step {run.training.step} of {run.reached}. It ends "
            "at the same network."
        )
    if run is None or run is not state.current:
        return None
    if run.failure:
        return k.says(run.failure, tone="bad")
    return k.bursts.place_in_line(run.training) if run.going else None


def status(state: State, now: Checkpoint, tally: str) -> k.Node:
    """Whose weights are on show, and how far they have got. `tally` counts their boxes."""
    run = state.run_on_show
    if problem := trouble(state):
        return problem
    if state.weights == "shipped":
        return k.says(f"These weights ship with the app, for the other lessons. {tally}")
    if run is None:
        more = (
            "The earlier run is kept under Weights."
            if state.other
            else k.training_remark() or "The mark reaches 1 if the boxes fit every object."
        )
        return k.says(f"Untrained: these weights are random, and so are the boxes. {more}")
    if run is not state.current:
        return k.says(f"These are the earlier run's weights, at step {now.step}. {tally}")
    if now.step < run.reached:
        return k.says(f"Looking back at step {now.step} of this run. {tally}")
    if run.going:
        return k.says(
            f"Each step nudges the weights to lower the loss. {k.training_remark() or tally}"
        )
    if not run.finished:
        return k.says(f"Paused at step {now.step}: press Train to go on. {tally}")
    if now.map50 < LEARNED_NOTHING:
        usual = Recipe.learning_rate
        advice = "another seed" if run.learning_rate == usual else f"a learning rate of {usual}"
        return k.says(f"This run learned almost nothing. Try {advice}.", tone="bad")
    return k.says(f"Trained. {tally} Change a setting, and compare.", tone="good")


def caveat(state: State, now: Checkpoint) -> str:
    """Why these weights should not be believed on this scene, or ""."""
    if state.weights != "shipped" and not now.step:
        return "These weights are still random: press Train."
    return "" if state.scene.is_street else "This network knows only the street drawings."


def verdict(state: State, now: Checkpoint, cell: Cell, result: Suppression) -> k.Node:
    """What becomes of this cell's box, and why."""
    if cell.score >= PASSES:
        rival = int(result.suppressed_by[cell.number])
        others = int((result.suppressed_by == cell.number).sum())
        if rival >= 0:
            row, column = divmod(rival, now.detector.grid_size)
            fate = f"It passes, but NMS drops it for the box of row {row}, column {column}."
        else:
            drops = f" and drops {k.counted(others, 'near-copy', 'near-copies')}" if others else ""
            fate = f"It passes, and NMS keeps it{drops}."
        moral = "No cell is an owner here: the best score wins."
    elif cell.pc < PASSES <= cell.chance:
        fate = f"It says {cell.name}, but its pc keeps the score below {PASSES}."
        moral = "Classes are taught only on objects: hence the product."
    else:
        fate = f"Its score is below {PASSES}, so its box is dropped."
        moral = "The product needs both an object and a clear class."
    return k.says(f"{fate} {caveat(state, now) or moral}")
