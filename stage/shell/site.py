"""The lessons as one Streamlit app."""

import gc
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from threading import Thread

import streamlit as st
from threadpoolctl import threadpool_limits

from ..lesson import AnyLesson
from ..live.responder import Request, Responder
from ..live.socket import live_route
from ..scene.model import ASSETS
from .below import show_below
from .desk import committed, desk
from .mount import mount
from .uploader import Uploader


class Site:
    def __init__(self, lessons: Sequence[AnyLesson]) -> None:
        self.lessons = {lesson.slug: lesson for lesson in lessons}
        self.responder = Responder(self.lessons)
        self.route = live_route(self.responder)

    @asynccontextmanager
    async def lifespan(self, _: object) -> AsyncIterator[None]:
        threadpool_limits(1)  # BLAS threads would spin on the cores that other users need
        sys.setswitchinterval(0.001)  # or each frame waits 5 ms behind a thread drawing charts
        Thread(target=self._warm_up, daemon=True).start()
        yield

    def _warm_up(self) -> None:
        """Draw each lesson's first scene, at every step, before anyone asks for it."""
        for slug in self.lessons:
            self.responder.respond(Request(id="", page=slug))
        for slug, lesson in self.lessons.items():
            frame = lesson.view(lesson.start())
            for step in range(frame.last_step * frame.clicker_steps):
                self.responder.respond(Request(id="", page=slug, action="step", value=step))
        gc.freeze()  # so that later collections pass over all that is loaded by now

    def show(self) -> None:
        st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
        slugs = list(self.lessons)
        # The pages only give addresses and titles. One stage serves them all, so that it
        # stays on screen from page to page.
        pages = {
            slug: st.Page(
                lambda: None,
                title="Start" if slug == slugs[0] else lesson.title,
                url_path=slug,
                default=slug == slugs[0],
            )
            for slug, lesson in self.lessons.items()
        }
        slug = st.navigation(list(pages.values()), position="top").url_path or slugs[0]
        lesson = self.lessons[slug]
        now = committed(lesson)
        uploader = Uploader(self.lessons, lesson, now, desk())
        uploader.receive()
        wanted = mount(self.responder, slug, desk(), now)
        if wanted in slugs and wanted != slug:
            st.switch_page(pages[str(wanted)])
        following = pages[slugs[(slugs.index(slug) + 1) % len(slugs)]]
        with st.container(key="below"):
            st.page_link(
                following, label=f"Next: {following.title}", icon=":material/arrow_forward:"
            )
            show_below(self.lessons, lesson, now, uploader)
