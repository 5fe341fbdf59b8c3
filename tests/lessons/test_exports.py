import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from stage import kit as k
from stage import workers
from stage.scene.pictures import Picture
from stage.sharing import raster
from stage.sharing.exports import to_gif, to_svg
from stage.sharing.figures import fonts

ROOT = Path(__file__).parents[2]
SVG = "{http://www.w3.org/2000/svg}"
RED, BLUE = (255, 0, 0), (0, 0, 255)


def frame(*panel, controls=(), **more):
    return k.Frame(Picture((800, 500)), [], panel, controls, **more)


def texts(svg):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def pixels(svg):
    return np.array(Image.open(io.BytesIO(raster.svg_to_png(svg))).convert("RGB"))


def area(image, colour):
    return int((image == colour).all(axis=-1).sum())


def lines(element, x=0.0, y=0.0):
    """Each typeset run of text, with the corners of its small letters in the figure."""
    if moved := re.fullmatch(r"translate\((\S+) (\S+)\)", element.get("transform", "")):
        x, y = x + float(moved[1]), y + float(moved[2])
    if element.get("textLength"):
        x, y = x + float(element.get("x")), y + float(element.get("y"))
        top = y - float(element.get("font-size")) / 2
        yield element.text, (x, top, x + float(element.get("textLength")), y)
    for child in element:
        yield from lines(child, x, y)


def check_legible(svg):
    """No text leaves the figure or lies on other text."""
    root = ElementTree.fromstring(svg)
    runs, boxes = zip(*lines(root), strict=True)
    boxes = np.array(boxes)
    assert boxes.min() >= 0
    assert (boxes[:, 2:] <= [int(root.get("width")), int(root.get("height"))]).all()
    shared = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(
        boxes[:, None, :2], boxes[:, :2]
    )
    clashes = np.argwhere(np.triu((shared > 0.5).all(axis=-1), 1))
    assert [(runs[a], runs[b]) for a, b in clashes] == []


def views(visit, slug):
    first = visit(slug)
    yield first
    for index in range(len(first.lesson.experiments)):
        yield visit(slug).act("experiment", index)
    for _, tab, *_ in first.controls():
        if tab.get("aria-pressed") == "false":
            yield visit(slug).act(tab["data-act"], *json.loads(tab["data-with"]))


def test_every_view_exports_its_numbers_sentences_and_legend(visit, slug):
    for client in views(visit, slug):
        svg = client.download("SVG").decode()
        check_legible(svg)
        shown = " ".join(texts(svg))
        for number in client.readouts.values():
            assert re.search(rf"(?<![\d.]){re.escape(number)}(?!\.?\d)", shown)
        for _, attributes, *children in client.nodes("panel", "legend"):
            if {"says", "note", "key"} & set(attributes.get("class", "").split()):
                for words in (child for child in children if isinstance(child, str)):
                    assert "".join(words.split()) in "".join(shown.split())


def test_a_veiled_view_exports_no_more_than_it_shows(visit, slug):
    client = visit(slug).set("veiled", True)
    on_screen = " ".join(each for n in client.nodes() for each in n[2:] if isinstance(each, str))
    on_screen += " ".join(str(n[1].get("value")) for n in client.nodes("controls"))
    exported = texts(client.download("SVG"))
    assert "?" in exported
    assert all(number in on_screen for number in re.findall(r"\d[\d.]*\d", " ".join(exported)))


def test_text_is_drawn_without_the_fonts_of_the_server(monkeypatch):
    draw = raster.svg_to_bytes
    monkeypatch.setattr(
        raster, "svg_to_bytes", lambda **options: draw(**options | {"skip_system_fonts": True})
    )
    samples = ["", *"√≥²×−→✕✓", "歩"]  # the last is drawn as the box of a missing letter
    images = {pixels(to_svg(frame(k.heading(sample)))).tobytes() for sample in samples}
    assert len(images) == len(samples)


def test_the_font_has_every_sign_that_the_pages_use():
    sources = [*(ROOT / "pages").rglob("*.py"), *(ROOT / "stage/drawing").glob("*.py")]
    signs = {sign for path in sources for sign in path.read_text("utf-8")}
    assert {sign for sign in signs | {"歩"} if not fonts.has(sign)} == {"歩"}


@pytest.mark.parametrize("name", ["<b>x</b>", "**x**", "=1+1", "歩行者", "a & b", "var(--text)"])
def test_a_name_stays_text(name):
    shown = frame(k.table(["class"], [[name]]), legend=[k.key("solid", name)], says=name)
    assert texts(to_svg(shown)).count(name) == 3


def test_a_character_that_xml_forbids_is_replaced():
    assert texts(to_svg(frame(k.note("a\x01b")))) == ["a\ufffdb"]


def test_the_figure_grows_to_hold_what_it_is_given():
    wide = k.table([f"column{i}" for i in range(20)], [["W" * 200] + ["1"] * 19])
    svg = to_svg(frame(wide, *(k.says("many words " * 30) for _ in range(8)), says="title " * 80))
    check_legible(svg)
    shown = "".join(texts(svg))
    assert [shown.count(each) for each in ("W", "column", "words", "title")] == [200, 20, 240, 80]


@pytest.mark.parametrize(
    "style",
    [
        "",
        "display:flex;flex-wrap:wrap;gap:max(1px, 2vw)",
        "display:flex;flex-direction:column;align-items:center",
        "display:grid;grid-template-columns:repeat(auto-fit, minmax(4em, 1fr))",
        "display:grid;grid-template-columns:1px 0fr;height:1px;width:1px;overflow:hidden",
        "color:var(--unknown);background:linear-gradient(red, blue);aspect-ratio:1/0;margin:;?",
    ],
)
def test_unknown_nodes_keep_their_words(style):
    parts = ["one", k.node("ul", k.node("li", "two")), k.node("span", k.node("novel", "three"))]
    empty = [k.node(tag) for tag in ("table", "svg", "img", "canvas", "select", "progress", "br")]
    svg = to_svg(frame(k.node("div.unheard-of", *parts, *empty, style=style)))
    check_legible(svg)
    assert texts(svg) == ["one", "two", "three"]


def test_controls_give_way_to_their_values(visit):
    state = visit("nms").state
    controls = [
        k.slider("Threshold", state.bind("iou_threshold"), "0.35"),
        k.switch("Off", state.but(per_class=False).bind("per_class")),
        k.choice("Method", state.bind("method"), {"other": "Other", state.method: "Chosen"}),
        k.tabs("Method", state.bind("method"), {"other": "Other", state.method: "Open"}),
        k.stepper(2, 5),
    ]
    expected = ["Threshold", "0.35", "☐", "Off", "Method", "Chosen", "Open", "Step", "2 of 5"]
    assert texts(to_svg(frame(controls=controls))) == expected


def test_a_bar_is_as_long_as_its_share():
    rows = [["a", k.bar(0.8, "#f00")], ["b", k.bar(0.2, "#00f")]]
    image = pixels(to_svg(frame(k.table(["", ""], rows))))
    assert area(image, RED) / area(image, BLUE) == pytest.approx(4, rel=0.15)


def test_a_tile_has_its_image_under_its_cloud():
    image = k.node("img", src=k.image_url(np.asarray(Image.new("RGB", (4, 4), RED))))
    quarter = k.Cloud(np.array([[0.0, 0, 5, 5]]), 1, palette=["#00f"], weight=0)
    drawn = pixels(to_svg(frame(k.tiles(2, k.tile(image, k.canvas([quarter], (10, 10)), shape=1)))))
    assert area(drawn, RED) / area(drawn, BLUE) == pytest.approx(3, rel=0.05)


def test_an_inline_drawing_keeps_its_paint_and_its_text():
    square = k.node("rect", width=10, height=10, fill="var(--mine)")
    other = k.node("rect", x=20, width=10, height=10, style="fill:#00f")
    words = k.node("text", "a", k.node("tspan", "b"), "c", x=60, y=12)
    plot = k.node("svg.plot", square, other, words, viewBox="0 0 100 20", style="--mine:#f00")
    svg = to_svg(frame(k.node("div", plot)))
    image = pixels(svg)
    assert texts(svg) == ["abc"]
    assert [area(image, RED), area(image, BLUE)] == pytest.approx([45**2] * 2, rel=0.1)


def test_the_steps_of_a_gif_share_the_size_of_the_largest(monkeypatch):
    monkeypatch.setattr(workers.exports, "run", lambda job, *arguments: job(*arguments))
    frames = [frame(*[k.says("A line.")] * count) for count in (1, 14, 2)]
    gif = Image.open(io.BytesIO(to_gif(frames.__getitem__, 2)))
    heights = [int(ElementTree.fromstring(to_svg(each)).get("height")) for each in frames]
    assert (gif.n_frames, gif.height) == (3, heights[1])
    assert heights[1] > heights[0]
