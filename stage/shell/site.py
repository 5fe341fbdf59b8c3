"""The lessons as one Streamlit app."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from threadpoolctl import threadpool_limits

from ..lesson import AnyLesson
from ..live.responder import Responder
from ..live.socket import live_route
from ..scene.model import ASSETS
from .below import show_below
from .mount import mount, note_full_run


class Site:
    def __init__(self, lessons: Sequence[AnyLesson]) -> None:
        threadpool_limits(1)  # BLAS threads would spin on the cores that other users need
        self.lessons = {lesson.slug: lesson for lesson in lessons}
        self.responder = Responder(self.lessons)
        self.route = live_route(self.responder)

    def show(self) -> None:
        st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
        slugs = list(self.lessons)
        pages = {
            slug: st.Page(
                partial(show_below, self.lessons, lesson),
                title="Start" if slug == slugs[0] else lesson.title,
                url_path=slug,
                default=slug == slugs[0],
            )
            for slug, lesson in self.lessons.items()
        }
        page = st.navigation(list(pages.values()), position="top")
        slug = page.url_path or slugs[0]
        note_full_run()
        mount(self.responder, slug, pages)  # outside the page, so that it lives across pages
        following = slugs[(slugs.index(slug) + 1) % len(slugs)]
        with st.container(key="below"):
            label = f"Next: {pages[following].title}"
            st.page_link(pages[following], label=label, icon=":material/arrow_forward:")
            page.run()
