"""Everything under the stage. It is redrawn when the user pauses."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure
from streamlit.delta_generator import DeltaGenerator

from ...drawing.exhibits import Exhibit
from ...drawing.glossary import terms_in
from ...drawing.plots import Chart
from ...items import Lacking
from ...lesson import AnyLesson, Article


def article_for(lesson: AnyLesson, view: Any) -> Article | None:
    """None until the stage has sent a view of this lesson, and the items that it needs."""
    if not view or view["page"] != lesson.slug:
        return None
    try:
        return _written(view["id"], lesson, view["state"])
    except Lacking:
        return None


@st.cache_resource(scope="session", max_entries=1, show_spinner=False)
def _written(view_id: object, _lesson: AnyLesson, _state: str) -> Article:
    state = _lesson.state.model_validate_json(_state)
    return Article((), "", ()) if state.lecture else _lesson.article(state)


@contextmanager
def _card(title: str, place: DeltaGenerator) -> Iterator[None]:
    with place.container(key=f"card-{title}"):
        st.header(title, anchor=False)
        yield


def show_article(lesson: AnyLesson, article: Article | None) -> None:
    """The stage comes first: until it has sent its view, Plotly, which is large, is not loaded."""
    article = article or Article((), "", ())
    exhibits = article.exhibits
    with _card("Why it works", st.container()):
        st.markdown(lesson.why)
    for start in range(0, len(exhibits), 2):
        pair = exhibits[start : start + 2]
        for column, exhibit in zip(st.columns(len(pair)), pair, strict=True):
            with _card(exhibit.title, column):
                _show_exhibit(exhibit)
    if terms := terms_in(f"{lesson.lede} {lesson.why}"):
        with _card("Words on this page", st.container()):
            st.markdown("\n\n".join(f"**{name}** · {means}" for name, means in terms.items()))
    for title, listing in article.listings.items():
        with _card(title, st.container()):
            st.code(listing, wrap_lines=True)


def _show_exhibit(exhibit: Exhibit) -> None:
    title, content = exhibit
    if isinstance(content, Chart):
        st.plotly_chart(_figure(content), key=title, alt=title, config={"displayModeBar": False})
    elif isinstance(content, str):
        st.caption(content)
    else:
        st.dataframe(dict(content), hide_index=True, height=320, alt=title)


def _figure(chart: Chart) -> Figure:
    traces = [
        {
            "type": "scatter",
            "name": html.escape(line.name, quote=False),  # Plotly would read it as markup
            "x": line.points[:, 0].tolist(),
            "y": line.points[:, 1].tolist(),
            "mode": "markers" if line.dots else "lines",
            "line": {"color": line.colour, "width": 3, "dash": "dash" if line.dashed else "solid"},
            "marker": {"color": line.colour, "size": 13},
            "showlegend": bool(line.name),
        }
        for line in chart.series
    ]
    layout = {
        "xaxis": {"title": {"text": chart.x_title}},
        "yaxis": {"title": {"text": chart.y_title}, "type": "log" if chart.log_y else "linear"},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "height": 320,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
    }
    return Figure(traces, layout)
