import json

import pytest
from playwright.sync_api import expect

from scripts.serving import ROOT

PAGES = ["", "box", "loss", "sliding-window", "grid", "train", "iou", "nms", "evaluate", "practice"]
PAGES += ["anchors", "no-nms", "teach"]
OVERFLOWING = """() =>
    [...document.querySelectorAll(".lab :is(.picture, .panel, .controls, .tools, .head)")]
    .filter(part => {
        const frame = part.getBoundingClientRect();
        const clipped = part.scrollHeight > part.clientHeight + 2
            || part.scrollWidth > part.clientWidth + 2;
        return clipped || frame.right > innerWidth
            || (innerWidth > innerHeight && frame.bottom > innerHeight);
    }).map(part => `${part.className} in ${document.querySelector(".lede").textContent}`)"""


OVERLAPPING = """() => {
    const parts = [...document.querySelectorAll(".lab > :is(.head, .room, .panel, .controls)")];
    const frames = parts.map(part => part.getBoundingClientRect());
    const meet = (a, b) => Math.min(a.right, b.right) > Math.max(a.left, b.left)
        && Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top);
    return parts.filter((_, i) => frames.some((frame, j) => i < j && meet(frames[i], frame)))
        .map(part => `${part.className} is covered`);
}"""


def test_reload_back_and_a_pasted_link(new_lab):
    lab = new_lab().open("nms").slide("Score threshold", 0.3)
    view = lab.drag(lab.at(40, 30), lab.at(200, 120)).read("candidates", "passed")
    assert new_lab().open(lab.page.url).read("candidates", "passed") == view
    lab.page.reload()
    expect(lab.readout("passed")).to_have_text(view[1])
    for leave in (lambda: lab.visit("Grid"), lambda: lab.choose("Scene", "Chain")):
        leave().page.go_back()
        expect(lab.readout("passed")).to_have_text(view[1])
    assert new_lab().open("nms").read("candidates") == ["361"]


def test_a_damaged_link_opens_the_default(new_lab):
    link = new_lab().open("grid").slide("Grid size", 7).page.url
    lab = new_lab().open(link[:-9])
    expect(lab.stage.get_by_role("alert")).to_contain_text("damaged")
    assert lab.read("cells") == ["9"]


def test_an_edited_scene_follows_and_each_lesson_keeps_its_settings(lab):
    lab.open("grid").slide("Grid size", 7).drag(lab.at(40, 30), lab.at(290, 140))
    assert lab.visit("Non-max suppression").read("kept") == ["4"]
    lab.visit("Start").stage.get_by_role("link", name="2 Grid").click()
    lab.page.wait_for_url("**/grid#v2.*")
    assert lab.read("cells") == ["49"]


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080), (853, 480), (390, 800)])
def test_the_whole_route_by_page_down(new_lab, size):
    stops = json.loads((ROOT / "assets/route.json").read_text("utf-8"))
    lab = (
        new_lab(viewport={"width": size[0], "height": size[1]})
        .open()
        .press("For lecturers")
        .press("Lecture mode")
    )
    expect(lab.page.get_by_test_id("stHeader")).to_be_hidden()
    lab.page.wait_for_function("document.fullscreenElement === document.documentElement")
    captions, overflowing = [], set()
    while captions[-1:] != [stops[-1]["caption"]]:
        assert len(captions) < 120
        lab.page.keyboard.press("PageDown")
        captions.append(lab.settle().stage.locator(".lede").inner_text())
        overflowing.update(lab.page.evaluate(OVERFLOWING), lab.page.evaluate(OVERLAPPING))
        assert lab.stage.get_by_role("alert").inner_text() == ""
    assert list(dict.fromkeys(captions)) == [stop["caption"] for stop in stops]
    assert not overflowing
    lab.page.wait_for_url(f"**/{stops[-1]['page']}#{lab.page.evaluate('detectionLab.view.link')}")
    shared = new_lab().open(lab.page.url)
    shared.page.keyboard.press("PageUp")
    expect(shared.stage.locator(".lede")).to_have_text(stops[-2]["caption"])


def test_a_lecturer_makes_and_saves_their_own_route(new_lab, tmp_path):
    lab = new_lab().open("grid").slide("Grid size", 7).press("For lecturers")
    lab.stage.get_by_label("Caption").fill("How many <cells>?")
    lab.stage.get_by_label("Hide the answer").check()
    lab.press("Add this view as a stop").press("Move up stop 25").press("Remove stop 1")
    lab.press("Remove stop 23").press("Undo route change").page.keyboard.press("Escape")

    other = new_lab().open("practice").upload(lab.download("Save", tmp_path))
    expect(other.stage.locator(".lede")).to_contain_text("An object is eight numbers")
    other.press("For lecturers").press("23. How many <cells>?").page.keyboard.press("Escape")
    expect(other.press("For lecturers").press("Lecture mode").readout("cells")).to_have_count(0)
    other.page.keyboard.press("PageDown")
    assert other.read("cells") == ["49"]


def test_a_route_from_nothing_and_a_stop_updated(lab):
    lab.open("grid").press("For lecturers").press("New empty route").press(
        "Add this view as a stop"
    )
    lab.stage.get_by_label("Caption").fill("Nine cells")
    lab.press("Update stop 1").visit("IoU").press("For lecturers").press("Present from stop 1")
    expect(lab.stage.locator(".head")).to_contain_text("1 / 1")
    expect(lab.stage.locator(".lede")).to_have_text("Nine cells")


def lecture_at(lab, number):
    lab.open().press("For lecturers").stage.locator("button.stop").nth(number - 1).click()
    return lab.settle().press("Lecture mode")


def keys(lab, *names):
    for name in names:
        lab.page.keyboard.press(name)
    return lab.settle_below()


def test_leaving_the_lecture_leaves_it_for_every_lesson(lab):
    keys(lecture_at(lab, 8), "PageDown", "Escape")
    for move in (lambda: lab.visit("Sliding window"), lab.page.go_back, lab.page.go_back):
        move()
        expect(lab.settle_below().page.get_by_test_id("stHeader")).to_be_visible()
    lab.press("For lecturers").press("Lecture mode").page.wait_for_function(
        "document.fullscreenElement"
    )
    lab.page.evaluate("document.exitFullscreen()")
    expect(lab.page.get_by_test_id("stHeader")).to_be_visible()


def test_a_detour_and_a_quick_clicker_keep_their_place(lab):
    where = lecture_at(lab, 7).press("Send to NMS").stage.locator(".where")
    keys(lab, "PageDown")
    expect(where).to_have_text("8 / 24")
    for pause in (0, 30, 80):
        lab.page.keyboard.press("PageDown", delay=pause)
        keys(lab, "PageUp").page.wait_for_timeout(400)
        expect(where).to_have_text("8 / 24")
        assert "/sliding-window#" in lab.page.url
    expect(lab.page).to_have_title("Sliding window")


def test_back_undoes_one_change_of_view_even_after_many_quick_edits(lab):
    lab.open("box").page.mouse.click(*lab.at(450, 355))
    for _ in range(25):
        keys(lab, "ArrowUp")
    moved = lab.corners("objects:0")
    lab.press("Reset").page.go_back()
    expect(lab.box("objects:0")).to_have_attribute("data-xyxy", ",".join(f"{v:g}" for v in moved))


def test_play_spares_the_history_and_copy_link_is_current(new_lab):
    lab = new_lab(permissions=["clipboard-read", "clipboard-write"])
    lab.page.add_init_script(
        """window.writes = 0;
        const replace = history.replaceState.bind(history);
        history.replaceState = (...entry) => {
            if (++writes > 25) throw new DOMException("Too many", "SecurityError");
            replace(...entry);
        };"""
    )
    lab.open("sliding-window").slide("Window size", 140).press("Play")
    lab.page.wait_for_function("+document.querySelector('[aria-label=Sweep]').value > 70")
    assert lab.press("Pause").page.evaluate("writes") < 35
    lab.page.evaluate("writes = 99")
    link = (
        lab.slide("Sweep", 123).press("Copy link").page.evaluate("navigator.clipboard.readText()")
    )
    expect(new_lab().open(link).slider("Sweep")).to_have_value("123")


@pytest.mark.parametrize("page", PAGES)
def test_it_fits_and_is_accessible(lab, page):
    lab.open(page).page.add_script_tag(path=ROOT / "node_modules/axe-core/axe.min.js")
    assert lab.page.get_by_text("Deploy").count() == 0
    overflowing = lab.page.evaluate(OVERFLOWING)
    for scheme in ("dark", "light"):
        lab.page.emulate_media(color_scheme=scheme)
        expect(lab.stage).to_have_css("color-scheme", scheme)
        found = lab.page.evaluate("axe.run('.lab')")["violations"]
        for dialog in ("Files", "For lecturers") if page == "nms" else ():
            found += lab.press(dialog).page.evaluate("axe.run('.lab .dialog')")["violations"]
            lab.press("Close")
        assert [
            (v["id"], v["nodes"][0]["html"])
            for v in found
            if v["impact"] in ("serious", "critical")
        ] == []
    for button in lab.stage.locator(".try, .tabs button").element_handles():
        if button.is_visible():
            button.click()
            overflowing += lab.settle().page.evaluate(OVERFLOWING)
    lab.press("Reset").page.set_viewport_size({"width": 390, "height": 800})
    expect(lab.stage).to_have_css("font-size", "15px")
    assert overflowing + lab.settle().page.evaluate(OVERFLOWING) == []
