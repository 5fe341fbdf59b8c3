import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize(
    ("page", "box", "readout", "to"),
    [
        ("", "objects:3", "passed", (790, 20)),
        ("box", "objects:0", "bx", (200, 200)),
        ("loss", "guess:0", "loss", (380, 360)),
        ("grid", "objects:2", "lost", (180, 400)),
        ("iou", "pair:1", "iou", (600, 100)),
        ("nms", "candidates:288", "kept", (400, 80)),
    ],
)
def test_numbers_change_while_the_button_is_held(lab, page, box, readout, to):
    before = lab.open(page).read(readout)
    lab.drag(lab.across(lab.box(box)), lab.at(*to), release=False)
    assert lab.read(readout) != before
    lab.page.mouse.up()
    assert lab.press("Undo").read(readout) == before
    assert lab.press("Redo").read(readout) != before


@pytest.mark.parametrize(
    ("page", "slider", "readout"),
    [
        ("nms", "Score threshold", "passed"),
        ("nms", "IoU threshold", "kept"),
        ("grid", "Grid size", "cells"),
        ("loss", "Predicted pc", "loss"),
        ("sliding-window", "Stride", "windows"),
        ("evaluate", "IoU needed for a hit", "map"),
    ],
)
def test_sliders_act_while_they_are_held(lab, page, slider, readout):
    before = lab.open(page).read(readout)
    lab.drag(lab.across(lab.slider(slider)), lab.across(lab.slider(slider), 0.95), release=False)
    assert lab.read(readout) != before


def test_draw_classify_resize_flip_and_delete(lab):
    lab.open("box").drag(lab.at(690, 180), lab.at(762, 350)).press("motorcycle")
    assert lab.corners("objects:1") == pytest.approx([690, 180, 762, 350], abs=1)
    assert lab.read("c1", "c3") == ["0", "1"]
    lab.drag(lab.at(762, 350), lab.at(640, 100))
    assert lab.corners("objects:1") == pytest.approx([640, 100, 690, 180], abs=2)
    assert lab.type("VOC xmin", 610).corners("objects:1")[0] == 610
    lab.press("Delete")
    assert lab.stage.locator("[data-box]").count() == 1


def test_a_typed_number_goes_to_the_box_that_it_was_typed_for(lab):
    lab.open("box").drag(lab.at(690, 180), lab.at(762, 350))
    lab.stage.get_by_role("spinbutton", name="COCO height").fill("100")
    lab.page.mouse.click(*lab.at(400, 30))
    assert lab.corners("objects:0") == [300, 290, 600, 420]
    assert lab.corners("objects:1") == pytest.approx([690, 180, 762, 280], abs=1)


def test_a_refused_number_is_put_back(lab):
    expect(lab.open("train").type("Seed", 1.5).notice).to_contain_text(
        "Seed must be a whole number"
    )
    expect(lab.stage.get_by_label("Seed")).to_have_value("0")


def test_a_term_explains_itself_to_pointer_keyboard_and_touch(new_lab):
    lab = new_lab(has_touch=True).open("iou")
    term, meaning = (
        lab.stage.locator('span[data-term="GIoU"]').first,
        lab.page.get_by_role("tooltip"),
    )
    for ask in (term.hover, term.focus, term.tap):
        lab.page.keyboard.press("Shift")
        expect(meaning).to_be_hidden()
        ask()
        expect(meaning).to_contain_text("Generalised IoU")
    lab.stage.locator(".switch [data-term]").first.tap()
    expect(lab.settle().stage.get_by_role("checkbox").first).not_to_be_checked()


def test_the_way_down_the_way_on_and_the_tour(lab):
    lab.open("grid").settle_below().press("↓ Explanation below")
    expect(lab.page.get_by_role("heading", name="Why it works")).to_be_in_viewport()
    lab.stage.get_by_role("link", name="Next: Train a detector").click()
    expect(lab.stage.get_by_role("heading", name="Train a detector")).to_be_in_viewport()
    lab.visit("Start").press("Take the tour")
    expect(lab.stage.locator(".where")).to_have_text("1 / 24")


def test_keyboard_alone(lab):
    keyboard = lab.open("box").page.keyboard
    lab.stage.get_by_role("button", name="List of keys").focus()
    for key in ("Tab", "ArrowRight", "Alt+ArrowUp", "Shift+ArrowDown"):
        keyboard.press(key)
    assert lab.corners("objects:0") == [310, 289, 610, 429]
    keyboard.press("Delete")
    assert lab.read("pc", "bx") == ["0", "?"]
    keyboard.press("Control+z")
    assert lab.corners("objects:0") == [310, 289, 610, 429]
    lab.stage.get_by_role("button", name="Add box").press("Enter")
    assert lab.corners("objects:1") == [320, 200, 480, 350]
    keyboard.press("?")
    expect(lab.page.get_by_text("Resize the box")).to_be_visible()


def test_touch_on_a_phone(new_lab):
    lab = new_lab(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True).open(
        "iou"
    )
    before, device = lab.read("iou"), lab.page.context.new_cdp_session(lab.page)
    for kind, point in [
        ("touchStart", (570, 300)),
        ("touchMove", (590, 200)),
        ("touchMove", (600, 120)),
    ]:
        x, y = lab.at(*point)
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    expect(lab.readout("iou")).not_to_have_text(before[0])


def test_nms_steps_reasons_and_drawing(lab):
    lab.open("nms").choose("Scene", "Chain").press("First step")
    lit = lab.stage.locator(".code [aria-current] code")
    for line in ("discard score < 0.60", "keep the highest score", "find its IoU with the rest"):
        lab.press("Next step")
        expect(lit).to_have_text(line)
    assert lab.read("kept") == ["2"]
    lab.drag(lab.at(40, 40), lab.at(140, 140)).type("Score", 0.65)
    assert lab.read("candidates", "kept") == ["4", "3"]
    assert lab.type("Score", 0.3).read("passed") == ["3"]
    lab.press("Last step").press("Previous step").press("Play")
    expect(lab.stage.locator(".says")).to_contain_text("Done")
    lab.page.mouse.move(*lab.at(90, 90))
    expect(lab.stage.locator(".tip")).to_contain_text("score 0.30 is below 0.60")


def test_the_tensor_and_the_cells_are_linked(lab):
    lab.open("grid").page.mouse.click(*lab.at(700, 60))
    expect(lab.stage.get_by_label("Column")).to_have_value("2")
    lab.page.mouse.click(*lab.across(lab.stage.locator(".tile").first))
    expect(lab.stage.locator(".says")).to_contain_text("pedestrian's centre")


def test_the_window_is_dragged_and_its_boxes_go_to_nms(lab):
    lab.open("sliding-window").drag(
        lab.across(lab.box("window:0")), lab.at(660, 390), release=False
    )
    expect(lab.stage.locator(".labels")).to_contain_text("motorcycle")
    lab.page.mouse.up()
    passed = lab.read("passed")
    lab.press("Send to NMS").page.wait_for_url("**/nms#v2.*")
    assert lab.read("passed") == passed


def test_training_then_dragging_through_the_network(lab):
    assert float(lab.open("train").read("map50")[0]) < 0.2
    lab.press("Train").page.wait_for_function(
        "+document.querySelector('[data-readout=map50]').textContent >= 0.85", timeout=120_000
    )
    lab.press("Pause")
    expect(lab.settle_below().page.locator(".js-plotly-plot")).to_have_count(2)
    before = lab.press("Your scene").stage.locator(".panel table").inner_text()
    lab.drag(lab.across(lab.box("objects:0")), lab.at(400, 420), release=False)
    assert lab.stage.locator(".panel table").inner_text() != before


def test_practice(lab, tmp_path):
    lab.open("practice").press("Check")
    expect(lab.stage.locator(".says")).to_contain_text("Not yet")
    key = lab.download("answer-key-1.txt", tmp_path).read_text("utf-8")
    assert "xmin 160, ymin 300, xmax 480, ymax 400" in key
    assert lab.drag(lab.at(480, 400), lab.at(160, 300)).press("Check").read("right") == ["1"]


def test_undo_or_back_ends_the_gesture_in_hand(lab):
    lab.open("grid").drag(lab.at(180, 400), lab.at(180, 300))
    boxes = [lab.corners(f"objects:{index}") for index in range(3)]
    lab.drag(lab.at(410, 230), lab.at(410, 150), release=False).page.keyboard.press("Control+z")
    lab.page.mouse.move(*lab.at(300, 100), steps=3)
    lab.page.mouse.up()
    assert [lab.corners(f"objects:{index}") for index in range(3)] == boxes

    slider = lab.visit("Non-max suppression").slider("IoU threshold")
    lab.drag(lab.across(slider), end := lab.across(slider, 0.8), release=False).page.go_back()
    expect(lab.readout("cells")).to_have_text("9")
    lab.page.mouse.move(end[0] - 300, end[1], steps=3)
    lab.page.mouse.up()
    lab.page.wait_for_timeout(100)
    assert (lab.read("cells"), lab.notice.text_content()) == (["9"], "")


def test_a_reload_after_many_quick_edits_loses_none(lab):
    lab.open("grid").box("objects:0").focus()
    for _ in range(28):
        lab.page.keyboard.press("ArrowUp")
        lab.settle()
    moved = lab.corners("objects:0")
    assert lab.reload().corners("objects:0") == moved


def test_another_lesson_opens_at_its_top(lab):
    lab.open("nms").stage.locator(".end").evaluate("end => end.scrollIntoView()")
    expect(
        lab.visit("IoU").stage.get_by_role("heading", name="IoU", exact=True)
    ).to_be_in_viewport()
