"""The user's work outlasts reloads, other tabs, restarts and other people."""

import json
from random import Random

import pytest
from PIL import Image
from playwright.sync_api import expect

from scripts.serving import ROOT, Server

FOUND = "class,xmin,ymin,xmax,ymax,score\ndog,100,100,900,700,0.9\ndog,120,100,920,700,0.8"
YOLO = "1 0.5 0.5 0.2 0.4"
STORED_ITEMS = """() => new Promise(done => {
    indexedDB.open("detection-lab").onsuccess = ({ target }) => {
        const all = target.result.transaction("items").objectStore("items").getAll();
        all.onsuccess = () => done(all.result.map(bytes => new TextDecoder().decode(bytes)).join());
    };
})"""


def shows_photo(lab):
    """Whether the picture is one image that the browser can really decode."""
    return lab.settle().page.evaluate(
        """async () => {
            const images = document.querySelectorAll(".lab .picture image");
            const picture = Object.assign(new Image(), { src: images[0]?.getAttribute("href") });
            return images.length === 1 && picture.decode().then(() => true, () => false);
        }"""
    )


def nudge(lab, name):
    x, y = lab.across(lab.box(name))
    return lab.drag((x, y), (x + 15, y - 15))


@pytest.mark.parametrize("back", ["navigation bar", "Back button"])
def test_editing_another_scene_leaves_a_labelled_photo(lab, photo, back):
    label = (
        lab.open("box").upload(photo).drag(lab.at(100, 100), lab.at(900, 700)).corners("objects:0")
    )
    nudge(lab.visit("Grid").choose("Scene", "Two in one cell"), "objects:0")
    if back == "navigation bar":
        lab.visit("Box and label")
    else:
        lab.page.evaluate("history.go(-2)")
        lab.page.wait_for_selector(".lab[data-page=box]")
    assert (lab.corners("objects:0"), shows_photo(lab)) == (label, True)
    assert lab.own_scenes() == ["Two in one cell (edited)", "yard.jpg"]
    assert lab.press("Undo").read("pc") == ["0"]
    assert lab.press("Redo").corners("objects:0") == label


def test_undo_never_takes_back_another_lessons_edits(lab):
    nudge(lab.open("box"), "objects:0")
    moved = nudge(lab.visit("Grid"), "objects:0").corners("objects:0")
    assert lab.visit("Box and label").press("Undo").corners("objects:0") == moved
    expect(lab.notice).to_have_text("Nothing to undo in this lesson.")
    assert nudge(lab, "objects:0").press("Undo").corners("objects:0") == moved


def test_a_stops_photo_is_saved_after_the_server_has_lost_it(new_lab, photo, write, tmp_path):
    with Server() as server:
        lab = new_lab(server.url).open("nms").upload(photo, write("found.csv", FOUND))
        lab.press("For lecturers").press("New empty route").press("Add this view as a stop").press(
            "Close"
        )
        lab.choose("Scene", "Chain").settle_below()
        server.restart()
        lab.page.wait_for_function("!document.querySelector('[data-testid=stDialog]')")
        saved = lab.download("Save", tmp_path)
        assert lab.choose("Scene", "yard.jpg").settle_below().read("candidates") == ["2"]
    other = new_lab().open().upload(saved).press("For lecturers").press("Present from stop 1")
    assert (other.read("candidates", "kept"), shows_photo(other)) == (["2", "1"], True)


def test_files_join_their_photo_across_reloads(lab, photo, write):
    lab.open("nms").upload(photo, write("found.csv", FOUND)).reload().upload(
        write("yard.txt", YOLO)
    )
    assert lab.read("candidates") == ["2"]
    edited = nudge(lab.visit("Box and label"), "objects:0").corners("objects:0")
    lab.reload().upload(write("obj.names", "cat\ndog"))
    assert (lab.corners("objects:0"), lab.own_scenes()) == (edited, ["yard.jpg"])
    expect(lab.box("objects:0")).to_have_attribute("aria-label", "dog")


def test_two_tabs_share_a_route_and_a_scene(lab, tmp_path):
    nudge(lab.open("box"), "objects:0")
    second = lab.new_tab().open("box")
    lab.press("For lecturers").press("New empty route").press("Add this view as a stop").press(
        "Close"
    )
    nudge(lab, "objects:0")
    expect(second.readout("bx")).to_have_text(lab.read("bx")[0])
    assert len(json.loads(second.download("Save", tmp_path).read_text())["route"]["stops"]) == 1


@pytest.mark.parametrize(
    "fault",
    [
        "IDBFactory.prototype.open = () => { throw new DOMException('No', 'SecurityError') }",
        "IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') }",
    ],
    ids=["forbidden", "full"],
)
def test_what_cannot_be_kept_is_said_and_can_still_be_saved(lab, photo, tmp_path, fault):
    lab.page.add_init_script(fault)
    lab.open("box").upload(photo).press("For lecturers").press("New empty route")
    expect(lab.press("Add this view as a stop").notice).to_contain_text("cannot keep your work")
    saved = json.loads(lab.press("Close").download("Save", tmp_path).read_text())
    assert (len(saved["route"]["stops"]), len(saved["items"]), shows_photo(lab)) == (1, 1, True)


def test_a_route_that_version_1_left_in_storage(lab):
    route = (ROOT / "tests/stored/route-v1.json").read_text("utf-8")
    lab.open().page.evaluate("route => localStorage['detection-lab-route-v1'] = route", route)
    lab.reload().page.wait_for_function("!localStorage['detection-lab-route-v1']")
    stops = lab.reload().press("For lecturers").stage.locator("button.stop")
    expect(stops).to_have_text(["1. Seven", "2. My yard", "3. Trained"])


def test_a_link_reaches_the_same_network_after_a_restart(new_lab):
    with Server() as server:
        lab = new_lab(server.url).open("train").choose("Grid", "8 × 8").press("Train")
        lab.page.wait_for_function("+document.querySelector('.lab progress').value >= 60")
        score, link = lab.press("Pause").read("map50"), lab.press("Copy link").page.url
        server.restart()
        other = new_lab(server.url).open(link)
        expect(other.stage.locator(".says")).to_contain_text("Repeating this run")
        expect(other.stage.locator(".says")).not_to_contain_text("Repeating", timeout=60_000)
        assert other.read("map50") == score


def test_answers_wait_on_their_sheet(lab):
    lab.open("practice").drag(lab.at(480, 400), lab.at(160, 300)).press("Check")
    assert lab.type("Sheet", 2).reload().read("right") == ["0"]
    assert lab.type("Sheet", 1).read("right") == ["1"]


def test_deleting_one_scene_and_clearing_everything(lab, photo):
    nudge(lab.open("grid"), "objects:0").visit("Box and label").upload(photo)
    lab.press("Files").press("Delete Street (edited)").press("Close")
    assert lab.reload().own_scenes() == ["yard.jpg"]
    lab.press("For lecturers").press("Add this view as a stop").press("Close").visit("IoU")
    second = lab.new_tab().open("loss")
    assert "JFIF" in lab.page.evaluate(STORED_ITEMS)

    with lab.page.expect_event("load"), second.page.expect_event("load"):
        lab.press("Files").stage.get_by_role("button", name="Clear all my work").click()
    for tab in (second, lab):
        tab.page.wait_for_selector(".lab[data-page=start]")
        assert tab.own_scenes() == []
    lab.page.go_back()
    lab.page.wait_for_selector(".lab[data-page=box]")
    assert (shows_photo(lab), "yard" in lab.page.evaluate(STORED_ITEMS)) == (False, False)
    expect(lab.press("For lecturers").stage.locator("button.stop")).to_have_count(24)


def test_a_random_walk_loses_no_scene(new_lab, tmp_path):
    random, made = Random(10), {}
    pages = ["Start", "Box and label", "Grid", "Non-max suppression"]
    moves = (
        ["draw"] * 9 + ["visit"] * 7 + ["upload", "reload", "back", "choose"] * 3 + ["restart"] * 2
    )
    random.shuffle(moves)

    def scene_now():
        return json.loads(lab.settle().page.evaluate("detectionLab.session.state"))["scene"]

    with Server() as server:
        lab = new_lab(server.url).open("box").visit("Grid").visit("Box and label").visit("Start")
        for turn, move in enumerate(moves):
            menu = lab.stage.get_by_role("combobox", name="Scene")
            if move == "draw":
                lab.page.keyboard.down("Shift")
                lab.drag(lab.at(20 + 3 * turn, 20), lab.at(200, 200)).page.keyboard.up("Shift")
            elif move == "upload":
                Image.new("RGB", (640, 400), (9 * turn, 90, 90)).save(
                    path := tmp_path / f"{turn}.png"
                )
                lab.upload(path)
            elif move == "visit":
                lab.visit(random.choice(pages))
            elif move == "reload":
                lab.reload()
            elif move == "back":
                lab.page.go_back()
            elif move == "choose":
                lab.choose(
                    "Scene", random.choice(menu.locator("option:enabled").all_text_contents())
                )
            else:
                server.restart()
                lab.reload()
            if move in ("draw", "upload"):
                made[menu.locator("option:checked").text_content()] = scene_now()
            lab.settle()
        server.restart()
        lab = lab.new_tab().open("nms")
        assert (set(lab.own_scenes()), len(made) > 4) == (set(made), True)
        for label, scene in made.items():
            lab.choose("Scene", label)
            assert (scene_now(), shows_photo(lab)) == (scene, label.endswith(".png"))
