"""One number's working: its patch, its kernel and the sum."""

from collections.abc import Sequence
from functools import partial
from operator import mul

import numpy as np

from detection_core.boxes import Floats
from detection_core.learning.tracing import Maximum, WeightedSum
from stage import kit as k

from ..cell import OUTPUTS
from ..inspector import activated, rule
from .mosaic import NEGATIVE, POSITIVE, colour_of
from .overview import SEEN
from .probe import Probe, full_name, in_a_sentence, map_name, pick_in_patch, pick_share

WIDTH, HEIGHT = 400, 122  # of the patch and the kernel together
BLOCK, TOP, TALL = 150, 20, 99


def detail(at: Probe, pixel: int) -> k.Node:
    """`pixel` is the picture's own number, from 0 to 255, where the input is picked."""
    if isinstance(at.working, WeightedSum):
        return k.node("div.traced", *_convolution(at, at.working))
    if at.working:
        return k.node("div.traced", *_pooling(at, at.working))
    name, value = map_name(at.levels, 0, at.channel), k.fixed(at.value, 2)
    share = _relative(np.array([[at.value]]), at.level.maps[..., at.channel])
    drawn = _block(125, f"{name}, from 0 to 255", [str(pixel)], share)
    working = k.formula(("value", f"({pixel} − 160) / 64 = ", _value(value)))
    note = k.note("Nothing is learned here. The pixels are only shifted and scaled to lie near 0.")
    return k.node("div.traced", _plot(drawn, f"{name} {pixel}"), k.node("div", note, working))


def printed_value(at: Probe) -> str:
    """With the digits that show its sign, or that an output's rule needs."""
    if not at.is_output:
        return k.against(at.value, 0) if at.level.rectified else k.fixed(at.value, 2)
    through = partial(activated, at.side, at.channel)
    return k.operands(through, [at.value], k.fixed(through(at.value), 2))[0]


def _value(text: str) -> k.Node:
    return k.node("span.tint", k.readout("value", text), style=f"--tint:{k.INTERSECTION}")


def _plot(drawn: Sequence[k.Node], words: str) -> k.Node:
    return k.node("svg.plot", *drawn, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=words)


def _block(left: float, title: str, texts: Sequence[str], shares: Floats) -> list[k.Node]:
    """A square of numbers, each on the colour for its share, from -1 to 1."""
    size = len(shares)
    width, height = BLOCK / size, TALL / size
    font = round(min(22 if size == 1 else 14, 1.75 * width / max(map(len, texts))), 1)
    drawn = [k.node("text.name", title, x=left + BLOCK / 2, y=12)]
    for (i, j), text in zip(np.ndindex(size, size), texts, strict=True):
        x, y, share = left + j * width, TOP + i * height, float(shares[i, j])
        frame = {"x": x + 1, "y": y + 1, "width": width - 2, "height": height - 2}
        at = {"x": x + width / 2, "y": round(y + height / 2 + 0.35 * font, 1), "font-size": font}
        drawn.append(["rect", frame | {"rx": 3, "fill": colour_of(share)}])
        drawn.append(["text", at | {"fill": "#000" if abs(share) > 0.52 else "#fff"}, text])
    return drawn


def _relative(values: Floats, whole: Floats) -> Floats:
    return (values / max(float(abs(whole).max()), 1e-12)).clip(-1, 1)


def _patch(at: Probe, working: WeightedSum | Maximum, texts: Sequence[str]) -> list[k.Node]:
    patch, maps = working.patch, at.levels[at.depth - 1].maps
    title = full_name(at.levels, at.depth - 1, at.source)
    on_map = [0 <= min(i, j) <= max(i, j) < len(maps) for i in patch.rows for j in patch.columns]
    texts = [text if real else "pad 0" for text, real in zip(texts, on_map, strict=True)]
    shares = _relative(patch.values[..., at.source], maps[..., at.source])
    frame = {"x": 2, "y": TOP, "width": BLOCK, "height": TALL, "rx": 4}
    return [
        *_block(2, f"patch: {title}", texts, shares),
        k.node(
            "rect", **frame, stroke=SEEN, stroke_width=2, fill_opacity=0, **k.picks(pick_in_patch)
        ),
    ]


def _pooling(at: Probe, working: Maximum) -> list[k.Node]:
    texts = [k.fixed(each, 2) for each in working.block.ravel().tolist()]
    value = k.fixed(working.value, 2)
    i, j = working.winner
    frame = {"x": 4 + j * BLOCK / 2, "y": TOP + 2 + i * TALL / 2}
    size = {"width": BLOCK / 2 - 4, "height": TALL / 2 - 4}
    own = _relative(np.array([[working.value]]), at.level.maps[..., at.channel])
    drawn = [
        *_patch(at, working, texts),
        k.node("rect.chosen", **frame, **size, rx=3),
        k.node("text.sign", "→", x=200, y=76),
        *_block(246, "the largest", [value], own),
    ]
    note = k.note("Max pooling has no kernel and no weights. It halves the width and the height.")
    formula = k.formula(("value", f"max({', '.join(texts)}) = ", _value(value)))
    return [_plot(drawn, f"The largest of {', '.join(texts)}"), k.node("div", note, formula)]


def _dot(*numbers: float) -> float:
    half = len(numbers) // 2
    return float(sum(map(mul, numbers[:half], numbers[half:])))


def _convolution(at: Probe, working: WeightedSum) -> list[k.Node]:
    """Worked from the end, so that each number has the digits that the next one needs."""
    total = printed_value(at) if at.is_output else k.against(working.total, 0)
    if at.is_output:
        decoded = k.fixed(activated(at.side, at.channel, working.total), 2)
        how = rule(at.side, at.channel, working.total)
        result: list[k.Child] = [OUTPUTS[at.channel], how, " = ", k.node("b", decoded)]
    else:
        result = ["value", k.term("ReLU"), f"({total}) = ", _value(printed_value(at))]
    own = float(working.shares[at.source])
    parts = [own, float(working.shares.sum()) - own, working.bias]
    share, rest, bias = k.operands(lambda *terms: sum(terms), parts, total)
    values, kernel = working.patch.values[..., at.source], working.kernel[..., at.source]
    texts = k.operands(_dot, [*values.ravel().tolist(), *kernel.ravel().tolist()], share)
    inputs, weights = texts[: values.size], texts[values.size :]
    drawn = [
        *_patch(at, working, inputs),
        k.node("text.sign", "×", x=164, y=76),
        *_block(176, "its kernel", weights, _relative(kernel, working.kernel)),
        k.node("text.small", "added up" if values.size > 1 else "product", x=366, y=52),
        k.node("text.share", f"= {share}", x=364, y=75, font_size=min(17, 118 // (len(share) + 2))),
    ]
    products = " + ".join(f"{x} × {w}" for x, w in zip(inputs, weights, strict=True))
    others = k.counted(len(working.shares) - 1, "other")
    summed: list[k.Child] = [
        "raw" if at.is_output else "sum",
        k.tint(share, k.ACCENT),
        f" {_signed(rest)} ",
        k.node("small", f"({others})"),
        f" {_signed(bias)} ",
        k.node("small", "(", k.term("bias"), ")"),
        " = ",
        _value(total) if at.is_output else total,
    ]
    return [
        _plot(drawn, f"{products} = {share}"),
        k.node("div", _shares(at, working), k.formula(summed, result)),
    ]


def _signed(text: str) -> str:
    return f"− {text[1:]}" if text.startswith("−") else f"+ {text}"


def _shares(at: Probe, working: WeightedSum) -> k.Node:
    """A bar for what each map of the layer before adds."""
    shares, top, tall = working.shares, 20, 52
    high, low = max(float(shares.max()), 1e-9), min(float(shares.min()), 0)
    scale, pitch = tall / (high - low), min(WIDTH / len(shares), 60)
    left, axis = (WIDTH - pitch * len(shares)) / 2, top + high * scale
    bars: dict[str, str] = {POSITIVE: "", NEGATIVE: ""}
    for index, share in enumerate(shares.tolist()):
        bar = f"M{left + (index + 0.15) * pitch:.1f} {axis:.1f}v{-share * scale:.1f}"
        bars[POSITIVE if share > 0 else NEGATIVE] += f"{bar}h{0.7 * pitch:.1f}V{axis:.1f}z"
    band = {"y": top - 3, "height": tall + 6}
    name = in_a_sentence(at.levels, at.depth - 1)
    title = f"Each of the {len(shares)} maps of {name} gives such a sum. Click a bar."
    picks = k.picks(pick_share, len(shares))
    return k.node(
        "svg.plot",
        k.node("text.name", title, x=WIDTH / 2, y=12),
        k.node("rect.band", x=round(left + at.source * pitch, 1), width=pitch, rx=2, **band),
        k.node("path.rule", d=f"M{left} {axis:.1f}H{WIDTH - left}"),
        *(k.node("path.bars", d=path, fill=colour) for colour, path in bars.items()),
        k.node("rect", x=left, width=WIDTH - 2 * left, fill_opacity=0, **band, **picks),
        viewBox=f"0 0 {WIDTH} {top + tall + 4}",
        role="img",
        aria_label=title,
    )
