"""The Route dialog."""

from ...actions import bind
from ...drawing import controls as c
from ...drawing.nodes import Node, node
from ...drawing.readouts import note
from ...sharing.route import Stop
from .. import lecture, routes
from ..turn import Turn


def route_dialog(turn: Turn) -> list[Node | None]:
    state, stops, at = turn.state, routes.current(turn).stops, routes.stop_number(turn)
    rows = [_stop_row(turn, index, stop, index == at) for index, stop in enumerate(stops)]
    status, update = "This view is not on the route.", None
    if at is not None:
        changed = not stops[at].shows(Stop.at(turn.lesson, state))
        status = (
            "This view differs from stop {} until you update it."
            if changed
            else "This view is stop {}."
        )
        status = status.format(at + 1)
        update = c.button(
            f"Update stop {at + 1}", routes.update_stop, stops[at].id, style="primary" * changed
        )
    chosen = routes.own(turn)
    exhibits = turn.lesson.article(state.but(veiled=False)).exhibits
    titles = {index: each.title for index, each in enumerate(exhibits)}
    can_undo = chosen and len(chosen.drafts) > 1
    return [
        c.group(
            c.button("Lecture mode", lecture.set_lecture, True, style="primary"),
            c.button("Present from stop 1", lecture.present, disabled=not stops),
            note("Full screen. Page Down walks the route, and Esc leaves."),
        ),
        _which_route(turn),
        node("ol", *rows) if rows else note("No stops yet. Set up any view, and add it."),
        node("h3", status),
        c.text_field("Caption", state.bind("caption"), longest=300),
        c.group(
            c.switch("Hide the answer", state.bind("veiled")),
            c.choice("Show", state.bind("exhibit"), {None: "The picture", **titles}),
        ),
        c.group(
            c.button("Add this view as a stop", routes.add_stop, style="primary"),
            update,
            c.button("Undo route change", routes.undo_route, disabled=not can_undo),
            note("Save, under Files, exports the route.") if chosen else None,
        ),
    ]


def _which_route(turn: Turn) -> Node:
    chosen = routes.own(turn)
    route_id, built_in = routes.chosen_id(turn), {n: each.label for n, each in turn.routes.items()}
    own = {name: each.label for name, each in turn.work.under("route", routes.OwnRoute).items()}
    manage = [
        c.choice("Route", bind(routes.choose_route, value=route_id), built_in | own),
        c.button("New empty route", routes.new_route),
    ]
    if chosen:
        question = f"Delete the route “{chosen.label}”? This cannot be undone."
        manage += [
            c.text_field("Name", bind(routes.rename_route, value=chosen.label)),
            c.button("Delete route", routes.delete_route, route_id, data_confirm=question),
        ]
    return c.group(*manage)


def _stop_row(turn: Turn, index: int, stop: Stop, here: bool) -> Node:
    lesson = turn.lessons.get(stop.page)
    caption = f"{index + 1}. {stop.state.get('caption') or (lesson.title if lesson else stop.page)}"
    moves = (("↑", "up", "Move up"), ("↓", "down", "Move down"), ("✕", "out", "Remove"))
    return node(
        "li",
        c.button(caption, lecture.go_to_stop, stop.id, style="stop", aria_current=here and "step"),
        *(
            c.button(sign, routes.move_stop, stop.id, move, aria_label=f"{does} stop {index + 1}")
            for sign, move, does in moves
        ),
    )
