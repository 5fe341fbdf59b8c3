"""Everything under the stage. It is redrawn when a gesture ends."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from ..lesson import AnyLesson, Exhibit, Lessons
from ..live.responder import NOT_IN_LINKS
from ..sharing import exports, saving
from .desk import Committed, desk
from .uploader import Uploader


def show_below(
    lessons: Lessons, lesson: AnyLesson, now: Committed | None, uploader: Uploader
) -> None:
    if now and now.state.lecture:
        return
    exhibits = st.container()
    why, files = st.columns(2, gap="large")
    with why:
        st.header("Why it works", anchor=False)
        st.markdown(lesson.why)
    with files, st.container(key="files"):
        st.header("Files", anchor=False)
        uploader.show()
        if now:
            _show_downloads(lessons, lesson, now)
    if now:  # the stage comes first: Plotly is large, and loads once the stage is up
        _show_code(lesson, now)
        with exhibits:
            if desk().exhibits[0] != now.id:  # the slow path reruns this on every move
                desk().exhibits = now.id, list(lesson.exhibits(now.state))
            found = desk().exhibits[1]
            for start in range(0, len(found), 2):
                pair = found[start : start + 2]
                for column, exhibit in zip(st.columns(len(pair), gap="large"), pair, strict=True):
                    with column:
                        _show_exhibit(exhibit)


def _show_exhibit(exhibit: Exhibit) -> None:
    title, content = exhibit
    st.header(title, anchor=False)
    if isinstance(content, Figure):
        st.plotly_chart(content, key=title, alt=title, config={"displaylogo": False})
    elif isinstance(content, str):
        st.caption(content)
    else:
        st.dataframe(dict(content), hide_index=True, height=320, alt=title)


def _download(label: str, name: str, make: Callable[[], bytes | str], **options: Any) -> None:
    st.download_button(label, make, name, key=f"download-{label}", on_click="ignore", **options)


def _show_downloads(lessons: Lessons, lesson: AnyLesson, now: Committed) -> None:
    state, slug = now.state, lesson.slug
    with st.container(horizontal=True, vertical_alignment="center"):
        save = partial(saving.save, lessons, lesson, state, now.route)
        _download("Save", f"{slug}{saving.SUFFIX}", save, type="primary")
        _download("PNG", f"{slug}.png", lambda: exports.to_png(lesson.view(state)))
        _download("SVG", f"{slug}.svg", lambda: exports.to_svg(lesson.view(state)))
        for name, make in lesson.downloads(state).items():
            _download(name, name, make)
    st.caption(
        NOT_IN_LINKS if state.uploads() else "Save keeps this view, its pictures and your route."
    )
    if lesson.takes_files:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("True boxes as", width="content")
            for title, (name, write) in exports.label_files(state.scene).items():
                _download(title, name, write)


@cache
def _source(function: Callable[..., Any]) -> str:
    return inspect.cleandoc("\n" + inspect.getsource(function))


def _show_code(lesson: AnyLesson, now: Committed) -> None:
    ran, copy = st.columns(2, gap="large")
    with ran:
        st.header("The code that ran", anchor=False)
        st.code("\n\n\n".join(map(_source, lesson.code)), height=420)
    if script := lesson.script(now.state):
        with copy:
            st.header("Copy as Python", anchor=False)
            st.code(script, height=420)
