"""All that a lesson needs of the stage: `from stage import kit as k`. See docs/architecture.md."""

# ruff: noqa: F401
from . import bursts, items
from .actions import Undo, action, bind
from .cells import GridState, all_cells, cell_fields, focus
from .drawing import sheets
from .drawing.colours import ACCENT, BAD, GOOD, GREY, INK, INTERSECTION, UNION, class_colour
from .drawing.controls import (
    button,
    choice,
    group,
    number,
    picks,
    slider,
    stack,
    step_slider,
    stepper,
    switch,
    tabs,
    text_field,
)
from .drawing.exhibits import Exhibit
from .drawing.glossary import explained, term
from .drawing.images import data_url, image_url, to_jpeg
from .drawing.legend import key
from .drawing.marks import (
    MAX_TRUTHS,
    Cloud,
    Dot,
    Label,
    Lines,
    Mark,
    Rect,
    Region,
    Ruler,
    anchor,
    candidate_cloud,
    grid_lines,
    highlight,
    object_marks,
    prediction,
    truth,
)
from .drawing.nodes import Child, Node, node
from .drawing.numbers import against, as_number, fixed, operands, short
from .drawing.painter import canvas, small_picture
from .drawing.plots import Chart, Series, round_step, small_plot
from .drawing.readouts import (
    TERM_COLOURS,
    TERMS,
    bar,
    channels,
    class_key,
    counted,
    formula,
    heading,
    note,
    readout,
    says,
    score_working,
    shortened,
    shown_classes,
    stat,
    stats,
    table,
    tile,
    tiles,
    tint,
    vector,
)
from .editing import add_whole, boxes_under, distance_to_edges, place, select, set_class, set_field
from .layers import FieldLayer, Layer
from .lesson import Downloads, Experiment, Frame, Functions, Lesson, Settings, Visit
from .model import ASSETS, Corners, Fraction, Index, Model, Name, Pixel, Point, Spot
from .pretrained import decodings as detr_decodings
from .pretrained import download as detr_download
from .pretrained import jobs as detr_jobs
from .pretrained import results as detr_results
from .pretrained.widgets import needing_detr, photos_read, progress
from .refusal import Refused
from .scene import datasets, library
from .scene.boxes import Box, ValidBox, as_objects, true_boxes
from .scene.detected import can_detect, has_photos, photo_jpeg, with_detr
from .scene.passes import predict, shipped_detector
from .scene.pictures import (
    Picture,
    Sprite,
    Street,
    Upload,
    sprite_bytes,
)
from .scene.scene import MAX_DRAWN, Scene
from .scene.sources import (
    READINGS,
    Detr,
    Drawn,
    File,
    Labelling,
    ManyImages,
    Network,
    Simulation,
)
from .sharing.exports import candidates_csv, to_gif
from .sharing.labels import scene_boxes
from .sharing.scripts import (
    DETECT,
    PRINT_COUNTS,
    READ_CANDIDATES,
    input_png,
    network_files,
    objects_source,
    script,
)
from .state import LessonState
from .workers import quick as quick_worker
from .workers import training as training_worker
from .workers import training_remark
