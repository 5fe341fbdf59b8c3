"""What surrounds every lesson: its heading above, and its tools below."""

from .. import editing
from ..actions import bind
from ..drawing import controls as c
from ..drawing.exhibits import on_stage
from ..drawing.nodes import Node, node
from ..lesson import Frame
from . import lecture, listing, navigation, routes
from .turn import Turn


def _opens(label: str, dialog: str, **attributes: str) -> Node:
    return node("button", label, data_dialog=dialog, aria_haspopup="dialog", **attributes)


def head(turn: Turn, frame: Frame) -> list[Node]:
    lesson, state = turn.lesson, turn.state
    line = node("p.lede", frame.lede or lesson.lede)
    if state.caption:
        past = node("small", "Before your changes: ") if state.changed else None
        line = node("p.lede.caption", past, state.caption)
    buttons: list[Node | None]
    if state.lecture:
        at = routes.stop_number(turn)
        buttons = [
            node(
                "span.where", "" if at is None else f"{at + 1} / {len(routes.current(turn).stops)}"
            ),
            c.button("Charts", lecture.next_exhibit) if lesson.exhibits else None,
            c.button("Back", lecture.click, False),
            c.button("Next", lecture.click, True, style="primary"),
            c.button("Exit", lecture.set_lecture, False, aria_label="Exit lecture mode"),
        ]
    else:
        buttons = [
            _scene_choice(turn) if len(lesson.scenes) > 1 or lesson.opens_files else node("span"),
            _files_button(turn),
            c.button("Reset", navigation.reset),
            node("button", "Copy link", data_do="copy"),
            _opens("For lecturers", "route"),
            *_onwards(turn),
        ]
    keys = _opens("?", "keys", aria_label="List of keys")
    return [node("h1", lesson.title), node("div.buttons", *buttons, keys), line]


def _files_button(turn: Turn) -> Node:
    if turn.state.waiting:
        return _opens("Files", "files", title="Your last files are waiting", data_waiting="")
    return _opens("Files", "files", title="Open, save and export, and your own scenes")


def _onwards(turn: Turn) -> list[Node]:
    slugs = list(turn.lessons)
    place = slugs.index(turn.lesson.slug)
    if place == 0 and turn.routes[""].route.stops:
        return [c.button("Take the tour", lecture.take_tour, style="primary")]
    following = [turn.lessons[slug] for slug in slugs[place + 1 : place + 2]]
    return [node("a.next", f"Next: {each.title} →", href=each.slug) for each in following]


def exhibit(turn: Turn) -> list[Node]:
    if (index := turn.state.exhibit) is None:
        return []
    found = turn.lesson.article(turn.state).exhibits[index : index + 1]
    back = c.button("Show the picture", editing.set_field, "exhibit", None, None)
    return [node("section.exhibit", *on_stage(each), back) for each in found]


def can_show(turn: Turn, entry: listing.Entry) -> bool:
    if entry.labelling:
        return turn.lesson.receives is not None
    return turn.lesson.takes_datasets if entry.many else turn.lesson.takes_files


def _scene_choice(turn: Turn) -> Node:
    scene, listed = turn.state.scene, turn.state.listed
    entries = listing.entries(turn.work)
    own = {scene_id: each.label for scene_id, each in entries.items() if can_show(turn, each)}
    built_in = {title: title for title in turn.lesson.presets}
    now = listed.id if listed else scene.title
    options = [node("optgroup", *c.options(built_in), label="Built in")]
    options += [node("optgroup", *c.options(own), label="Yours")] if own else []
    if now not in own and (scene.edited or scene.private or now not in built_in):
        # From a link, a stop or an experiment: it joins the list once it is changed.
        now, label = "", f"{scene.title} (as given)" if now in built_in else scene.title
        options.insert(0, node("option", label, value='""', disabled=True))
    return c.choice("Scene", bind(navigation.choose_scene, value=now), options)


def tools(turn: Turn, frame: Frame) -> list[Node]:
    """The experiments, and what edits the boxes."""
    state, names = turn.state, turn.state.scene.names
    tries = [
        c.button(each.title, navigation.experiment, index, style="try")
        for index, each in enumerate(turn.lesson.experiments)
        if turn.lesson.experiment_topics[index] == turn.lesson.topic(state)
    ]
    held, edits = editing.selected(state), []
    if frame.draws and state.layers[frame.draws].classed:
        chosen = (
            held.box.class_id if held and held.layer.classed else min(state.pen, len(names) - 1)
        )
        edits.append(
            c.choice("Class", bind(editing.set_class, value=chosen), dict(enumerate(names)))
        )
    if held and held.layer.scored:
        score = bind(
            editing.set_score, state.selected, value=round(held.box.score, 4), low=0, high=1
        )
        edits.append(c.number("Score", score, step=0.01))
    if frame.draws:
        width, height = frame.picture.size
        middle = [round(width * 0.4), round(height * 0.4), round(width * 0.6), round(height * 0.7)]
        edits.append(c.button("Add box", editing.add_whole, frame.draws, middle))
        edits.append(
            c.button("Delete", editing.delete, disabled=not (held and held.layer.deletable))
        )
    edits += [node("button", "Undo", data_do="undo"), node("button", "Redo", data_do="redo")]
    return [
        node("div.tries", node("span", "Try") if tries else None, *tries),
        node("button.below", "↓ Explanation below", data_do="below"),
        node("div.edits", *edits),
    ]
