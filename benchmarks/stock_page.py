"""The NMS lesson as stock Streamlit would have it: `st.slider` over Plotly shapes."""

import streamlit as st
from plotly.graph_objects import Figure

from benchmarks.common import candidates
from detection_core import nms

found = st.cache_resource(candidates)(int(st.query_params["boxes"]))
threshold = st.slider("IoU threshold", 0.0, 1.0, 0.5)
kept = set(nms(found, iou_threshold=threshold).keep.tolist())
shapes = [
    {"type": "rect", "x0": x1, "y0": y1, "x1": x2, "y1": y2, "opacity": 1 if row in kept else 0.2}
    for row, (x1, y1, x2, y2) in enumerate(found.xyxy.tolist())
]
layout = {"xaxis": {"range": [0, 800]}, "yaxis": {"range": [500, 0]}, "title": f"{threshold}"}
st.plotly_chart(Figure(layout=layout | {"shapes": shapes}), key="boxes")
