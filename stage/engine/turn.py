"""One action being applied: where the user is, what they own, and what to tell them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .. import actions, items
from ..actions import Undo
from ..lesson import AnyLesson, Lessons, Visit
from ..model import Index, Key
from ..sharing.route import BuiltIn
from ..state import LessonState
from . import listing
from .work import Pointer, Record, Work


class Left(Record):
    """A state as the user left it."""

    item: Key
    scene: str  # the id of its scene, if that is listed
    newest: Index  # the order of the user's newest scene at the time
    tab: str


@dataclass
class Turn:
    lessons: Lessons
    routes: Mapping[str, BuiltIn]
    work: Work
    lesson: AnyLesson
    state: LessonState
    tab: str = ""
    arriving: bool = False  # the tab shows nothing yet, so `state` is only the lesson's start
    files: Mapping[str, bytes] = field(default_factory=dict)  # that came with the request

    undo: Undo = Undo.NONE
    touring: bool = False  # the action only went along the route
    notice: str = ""
    opens: str = ""  # a dialog
    download: tuple[str, bytes] | None = None

    def apply(self, name: str, arguments: Sequence[Any]) -> None:
        action = actions.find(name, self.state)
        self.undo = action.undo
        if action.owner is None:
            action(self, arguments)
            return
        before, after = self.state, action(self.state, arguments)
        if isinstance(after, Visit):
            lesson = self.lessons[after.page]
            state = lesson.start(after.settings).but(stop=before.stop)
            self.jump(lesson, listing.as_new(state) if state.scene.brought else state)
            return
        if after.caption != before.caption:
            after = after.but(changed=False)
        elif after.caption and action.undo is Undo.STEP and not after.changed:
            same = after.but(veiled=before.veiled, exhibit=before.exhibit) == before
            after = after.but(changed=not same)
        if after.scene is before.scene or after.scene == before.scene:
            self.state = after
        else:
            after = after if after.scene.edited else after.but(scene=after.scene.but(edited=True))
            self.state = after if after.listed else listing.as_new(after)

    def go(self, lesson: AnyLesson, state: LessonState) -> None:
        """Lecture mode belongs to the tab, so it outlasts every change of view."""
        self.lesson, self.state = lesson, state.but(lecture=self.state.lecture)

    def jump(self, lesson: AnyLesson, state: LessonState) -> None:
        """Go to a view that takes the place of the lesson's last one."""
        old = self.last_state(lesson)
        self.go(lesson, state.inherit(old) if old else state)
        self.undo = Undo.JUMP

    def last_state(self, lesson: AnyLesson) -> LessonState | None:
        if lesson is self.lesson and not self.arriving:
            return self.state
        return self.recall(f"page/{lesson.slug}", lesson)

    def recall(self, name: str, lesson: AnyLesson) -> LessonState | None:
        left = self.work.get(name, Left)
        return lesson.state.model_validate_json(items.get(left.item)) if left else None

    def remember(self, name: str, state: LessonState) -> None:
        key = items.put(state.model_dump_json().encode())
        left = Left(
            needs=tuple(sorted({key, *state.items})),
            item=key,
            scene=state.listed.id if state.listed else "",
            newest=listing.newest(self.work),
            tab=self.tab,
        )
        self.work.put(name, left)

    def catch_up(self) -> bool:
        """Follow what has become of the scene elsewhere. Says whether anything had."""
        before = self.state
        if listing.was_deleted(self.work, before):
            self.go(self.lesson, self.lesson.start().inherit(before))
            self.notice = self.notice or "The scene that was here has been deleted."
        else:
            self.state = listing.caught_up(self.work, before)
        return self.state is not before

    def merge_other_tabs(self) -> None:
        """This tab is about to overwrite the lesson's last state, which may be another's."""
        name = f"page/{self.lesson.slug}"
        left = self.work.get(name, Left)
        if left and left.tab != self.tab and (theirs := self.recall(name, self.lesson)):
            self.state = self.state.inherit(theirs)

    @property
    def can_carry_scene(self) -> bool:
        return self.lesson.takes_files and self.state.scene.is_one_picture

    def keep(self) -> None:
        """Write down where the user is, and their scene."""
        page, name = self.lesson.slug, f"page/{self.lesson.slug}"
        state = self.state = listing.keep(self.work, page, self.state)
        if state.stop is not None and (state.lecture or self.touring):
            if self.lesson.takes_files:
                # A stop does not take the place of the user's own view. Only its work joins that.
                own = self.recall(name, self.lesson) or self.lesson.start()
                self.remember(name, own.inherit(state))
                return
            state = state.but(caption="")  # with no scene of the user's, the view is their work
        self.remember(name, state.but(lecture=False, stop=None))
        if self.can_carry_scene:
            self.work.put("last-page", Pointer(to=page))
