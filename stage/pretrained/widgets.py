"""The button that needs DETR, and the bar that shows its work."""

from collections.abc import Sequence
from typing import Any

from .. import equipment
from ..actions import Function
from ..drawing.colours import ACCENT
from ..drawing.controls import button
from ..drawing.nodes import Node, node
from ..drawing.readouts import bar
from . import download


def needing_detr(name: str, action: Function, *arguments: Any, style: str = "primary") -> Node:
    """Until this server has the weights, it says what it will download."""
    if not equipment.current.is_the_app:
        return equipment.needs_the_app(name)
    if download.is_here():
        return button(name, action, *arguments, style=style)
    cost = f"downloads DETR, {download.SIZE}"
    about = f"It first {cost}, from Hugging Face to this app's server. No photo is sent there."
    return button(f"{name} ({cost})", action, *arguments, style=style, aria_label=name, title=about)


def progress(words: str, share: float) -> Node:
    if not download.is_here():
        share = download.share()
        words = f"Downloading DETR: {share:.0%} of {download.SIZE}"
    percent = round(100 * share)
    meter = node(
        "span", bar(share, ACCENT), role="progressbar", aria_valuenow=percent, aria_label=words
    )
    return node("div.working", node("span", words), meter)


def photos_read(results: Sequence[object | None], what: str = "photo") -> Node:
    done = sum(each is not None for each in results)
    count = f"{what} {done + 1:,} of {len(results):,}" if len(results) > 1 else f"the {what}"
    return progress(f"DETR is reading {count}…", (done + 0.3) / (len(results) + 0.3))
