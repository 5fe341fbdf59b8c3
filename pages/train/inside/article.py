"""Below the stage: the script that repeats the picked number, and the code that made it."""

from detection_core import decode
from detection_core.learning import tracing
from detection_core.learning.detector import activate
from detection_core.learning.layers import Conv, MaxPool
from detection_core.learning.network import as_input
from stage import kit as k

from ..state import State
from .detail import printed_value
from .probe import probe

SCRIPT = """
    # Download input.png and detector.npz, under Files, into this folder.
    from PIL import Image
    from detection_core.learning import tracing
    from detection_core.learning.detector import Detector
    from detection_core.learning.network import as_input

    network = Detector.load({grid_size}, "detector.npz").network
    levels = tracing.feature_maps(network, as_input([Image.open("input.png")])[0])
    depth, row, column, channel = {place}  # each counted from 0
    level = levels[depth]
    {working}
"""
PRINT = """
print("value", f"{{value * (1 + 1e-15):z,.{}f}}".replace("-", "−"))"""
PATCH = "patch = tracing.patch_under(level.layer, levels[depth - 1].maps, row, column)\n"


def script(state: State) -> str:
    at = probe(state)
    if isinstance(at.working, tracing.WeightedSum):
        working = PATCH + "value = tracing.weighted_sum(level, patch, channel).value"
    elif at.working:
        working = PATCH + "value = tracing.block_maximum(patch, channel).value"
    else:
        working = "value = float(level.maps[row, column, channel])"
    working += PRINT.format(len(printed_value(at).partition(".")[2]))
    return k.script(
        SCRIPT,
        grid_size=state.grid.size,
        place=f"{at.depth}, {at.row}, {at.column}, {at.channel}",
        working=working if state.working else "print(level.maps[..., channel].round(2))",
    )


def code(state: State) -> k.Functions:
    at = probe(state)
    every: k.Functions = [tracing.feature_maps, Conv.forward, MaxPool.forward]
    decoding: k.Functions = [activate, decode] if at.is_output else []
    if not state.working:
        return [*every, *decoding]
    one: k.Functions = [as_input]
    if at.working:
        summed = isinstance(at.working, tracing.WeightedSum)
        one = [tracing.patch_under, tracing.weighted_sum if summed else tracing.block_maximum]
    return [*one, tracing.fields_behind, *every, *decoding]
