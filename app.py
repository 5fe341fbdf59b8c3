"""Detection Lab. Start it with `streamlit run app.py`."""

import streamlit as st

from pages import (
    anchors,
    box,
    evaluate,
    grid,
    iou,
    loss,
    nms,
    no_nms,
    practice,
    sliding_window,
    start,
    teach,
    train,
)
from stage.hosts.streamlit.site import Site

site = Site(
    [
        start.LESSON,
        box.LESSON,
        loss.LESSON,
        sliding_window.LESSON,
        grid.LESSON,
        train.LESSON,
        iou.LESSON,
        nms.LESSON,
        evaluate.LESSON,
        practice.LESSON,
    ],
    beyond=[anchors.LESSON, no_nms.LESSON, teach.LESSON],
)


def main() -> None:
    site.show()


app = st.App(main, routes=site.routes, middleware=site.middleware, lifespan=site.lifespan)
