"""Controls. Each sends an action: the name of a State field to set, or of a lesson's action."""

import json
from collections.abc import Mapping
from typing import Any

from .nodes import Child, Node, node


def button(
    label: Child, action: str, value: Any = None, style: str = "", **attributes: Any
) -> Node:
    tag = f"button.{style}" if style else "button"
    return node(tag, label, data_act=action, data_value=json.dumps(value), **attributes)


def slider(
    label: str,
    action: str,
    value: float,
    low: float = 0,
    high: float = 1,
    step: float = 0.01,
    text: str = "",
) -> Node:
    text = text or (f"{value:.2f}" if step < 1 else str(value))
    attributes = {"type": "range", "min": low, "max": high, "step": step, "value": value}
    attributes |= {"data-act": action, "aria-label": label, "aria-valuetext": text}
    return node("label.slider", node("span", label), node("b", text), ["input", attributes])


def switch(label: str, action: str, value: bool) -> Node:
    return node(
        "label.switch", node("input", type="checkbox", checked=value, data_act=action), label
    )


def choice(label: str, action: str, value: Any, options: Mapping[Any, str]) -> Node:
    entries = (node("option", text, value=json.dumps(key)) for key, text in options.items())
    select = node("select", *entries, value=json.dumps(value), data_act=action, aria_label=label)
    return node("label.choice", node("span", label), select)


def tabs(label: str, action: str, value: Any, options: Mapping[Any, str]) -> Node:
    buttons = (
        button(text, action, key, aria_pressed=str(key == value).lower())
        for key, text in options.items()
    )
    return node("div.tabs", *buttons, role="group", aria_label=label)


def number(
    label: str, action: str, value: float | str | None, name: str = "", **limits: Any
) -> Node:
    shown = "" if value is None else value
    limits = {"step": "any"} | limits
    field = node(
        "input", type="number", value=shown, data_act=action, aria_label=name or label, **limits
    )
    return node("label.field", node("span", label), field)


def text_field(label: str, action: str, value: str = "", longest: int = 200) -> Node:
    field = node("input", type="text", value=value, data_act=action, maxlength=longest)
    return node("label.field.wide", node("span", label), field)


def icon(path: str) -> Node:
    return [
        "svg",
        {"class": "icon", "viewBox": "0 0 16 16", "aria-hidden": "true"},
        ["path", {"d": path}],
    ]


_MOVES = {
    "First step": "M3 3h2v10H3zM13 3v10L6 8z",
    "Previous step": "M11 3v10L4 8z",
    "Next step": "M5 3v10l7-5z",
    "Last step": "M11 3h2v10h-2zM3 3v10l7-5z",
}


def stepper(step: int, last: int, label: str = "Step", pace: int = 700, text: str = "") -> Node:
    """First, back, play, next, last and a scrub bar. `pace` is milliseconds a step in play."""
    first, back, forward, end = (
        button(icon(path), "walk", move, aria_label=name, title=name)
        for (name, path), move in zip(
            _MOVES.items(), ("first", "back", "next", "last"), strict=True
        )
    )
    play = node("button.primary.play", "Play", data_play=pace)
    scrub = slider(label, "step", step, 0, last, 1, text or f"{step} of {last}")
    return node("div.stepper", node("div.moves", first, back, play, forward, end), scrub)


def group(*controls: Child) -> Node:
    return node("div.group", *controls)


def stack(*controls: Child) -> Node:
    return node("div.stack", *controls)
