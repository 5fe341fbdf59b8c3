"""The lessons as one Streamlit app."""

import gc
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from threading import Thread

import streamlit as st
from starlette.middleware import Middleware

from ...engine.responder import Engine
from ...lesson import AnyLesson
from ...model import ASSETS
from . import component, guards, process
from .article import article_for, show_article
from .compression import CompressedScripts, compress_frames_against_the_last
from .routes import live_routes


class Site:
    def __init__(self, lessons: Sequence[AnyLesson], beyond: Sequence[AnyLesson] = ()) -> None:
        """The lessons `beyond` the course come last, in a menu of their own."""
        self.engine = Engine([*lessons, *beyond])
        self.menus = {"": lessons, "Beyond the course": beyond}
        self.routes = live_routes(self.engine)
        self.middleware = [Middleware(CompressedScripts)]
        guards.ask_nobody()
        compress_frames_against_the_last()

    @asynccontextmanager
    async def lifespan(self, _: object) -> AsyncIterator[None]:
        process.prepare()
        Thread(target=self._warm_up, daemon=True).start()
        yield

    def _warm_up(self) -> None:
        self.engine.warm_up()
        gc.freeze()  # so that later collections pass over all that is loaded by now

    def show(self) -> None:
        st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
        lessons = self.engine.lessons
        slugs = list(lessons)
        # The pages only give addresses and titles. One stage serves them all, so that it
        # stays on screen from page to page.
        pages = {
            slug: st.Page(
                lambda: None,
                title="Start" if slug == slugs[0] else lesson.title,
                url_path=slug,
                default=slug == slugs[0],
            )
            for slug, lesson in lessons.items()
        }
        menus = {
            name: [pages[each.slug] for each in menu] for name, menu in self.menus.items() if menu
        }
        slug = st.navigation(menus, position="top").url_path or slugs[0]
        article, view = None, component.sent("view")
        try:
            article = article_for(lessons[slug], view)
        finally:  # a fault in a chart must not take the stage with it
            component.mount(self.engine, slug, article and view["id"])
        following = pages[slugs[(slugs.index(slug) + 1) % len(slugs)]]
        with st.container(key="below"):
            show_article(lessons[slug], article)
            st.page_link(
                following, label=f"Next: {following.title}", icon=":material/arrow_forward:"
            )
