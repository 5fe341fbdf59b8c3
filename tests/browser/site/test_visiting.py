import re
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from scripts.serving import ROOT

from ...lessons.conftest import Client


def test_the_first_frame_comes_before_python_and_a_failure_is_said(new_visitor):
    lab, held = new_visitor(), []
    lab.page.context.route("**/wasm.bin", lambda route: held.append(route))
    lab.page.goto(f"{lab.url}/nms/")
    expect(lab.readout("kept")).to_have_text(Client("nms").readouts["kept"])
    expect(lab.page.locator("#loading progress")).to_be_visible()
    while not held:
        lab.page.wait_for_timeout(50)
    held[0].abort()
    expect(lab.page.locator("#loading")).to_contain_text("could not be loaded")


def test_a_visit_drags_reads_and_comes_back_from_the_cache(new_visitor, files):
    lab = new_visitor().open()
    before, cards = lab.corners("objects:0"), lab.stage.locator(".tiles").inner_text()
    lab.drag(lab.at(160, 410), lab.at(160, 200), release=False)
    assert lab.stage.locator(".tiles").inner_text() != cards
    lab.page.mouse.up()
    moved = lab.corners("objects:0")
    assert moved != before

    lab.visit("Non-max suppression").slide("IoU threshold", 0.9).press("↓ Explanation below")
    assert lab.page.url.startswith(f"{lab.url}/nms/#v2.")
    expect(lab.page.get_by_role("img", name="boxes against IoU threshold")).to_be_visible()
    expect(lab.page.locator("pre").first).to_contain_text("def nms(")
    lab.page.add_script_tag(path=ROOT / "node_modules/axe-core/axe.min.js")
    assert [each["id"] for each in lab.page.evaluate("axe.run()")["violations"]] == []
    kept = lab.read("kept")
    assert Client("nms", lab.page.url.partition("#")[2]).readouts["kept"] == kept[0]

    files.sent.clear()
    assert lab.reload().read("kept") == kept
    assert [path for path, size in files.sent if size > 100_000] == []
    lab.page.go_back()
    expect(lab.stage.get_by_role("heading", name="Detection Lab")).to_be_visible()
    assert lab.corners("objects:0") == moved


def test_training_goes_on_beside_the_page(new_visitor):
    lab = new_visitor().open("train/")
    expect(lab.stage.locator(".says")).to_contain_text("minute")
    lab.press("Step")
    expect(lab.slider("Checkpoint")).to_have_attribute("aria-valuetext", "step 20", timeout=120_000)
    assert float(lab.read("map50")[0]) > 0.05


def test_a_built_in_lesson_has_its_route_and_photo_and_links_to_them(new_visitor, lecturer):
    lab = new_visitor().open().press("Take the tour")
    expect(lab.stage.locator(".lede")).to_have_text("How many hens?")
    assert lab.read("candidates", "kept") == ["3", "2"]
    lab.press("Exit lecture mode").visit("Sliding window").choose("Scene", "yard.png")
    windows, link = lab.read("windows"), lab.page.url
    assert not lab.notice.text_content()

    other = new_visitor().open(link)
    assert (
        other.read("windows") == windows == [lecturer.new_tab("sliding-window").readouts["windows"]]
    )
    expect(other.stage.locator(".picture image")).to_have_attribute("href", re.compile("^blob:"))
    assert "cannot hold" in Client("sliding-window", link.partition("#")[2]).notice


def test_what_needs_the_app_says_so_and_offers_it(new_visitor, photo, tmp_path):
    lab = new_visitor().open("nms/").slide("Score threshold", 0.3)
    kept, saved = lab.read("kept"), lab.download("Save", tmp_path)
    expect(lab.upload(photo).notice).to_contain_text("needs the app")
    assert lab.press("Reset").upload(saved).read("kept") == kept
    expect(lab.press("Files").stage.get_by_role("link", name="Get the app")).to_have_count(2)

    lab.press("Close").page.get_by_text("Beyond the course").first.click()
    lab.page.get_by_role("link", name="Teach your own").click()
    expect(lab.page.get_by_role("heading", name="Teach your own needs the app")).to_be_visible()
    with lab.page.expect_download() as download:
        lab.page.get_by_role("link", name="detection-lab.zip").click()
    with ZipFile(download.value.path()) as archive:
        assert archive.read("detection-lab/app.py") == (ROOT / "app.py").read_bytes()


def test_a_tab_that_has_outlived_its_build_says_so(new_visitor):
    lab = new_visitor(service_workers="block").open("iou/")
    lab.page.route("**/sprites/**", lambda route: route.fulfill(status=404))
    expect(lab.visit("Start").notice).to_contain_text("has been updated")


def test_a_phone_has_every_lesson_and_no_sideways_scroll(new_visitor):
    lab = new_visitor(viewport={"width": 390, "height": 780}, has_touch=True).open("iou")
    lab.page.get_by_role("button", name="Lessons").tap()
    lab.page.get_by_role("link", name="Grid", exact=True).tap()
    expect(lab.readout("cells")).to_be_visible()
    assert lab.page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.fixture
def embed_codes(new_visitor):
    lab = new_visitor(permissions=["clipboard-read", "clipboard-write"]).open("nms/")

    def code():
        lab.page.get_by_role("button", name="Copy embed code").click()
        expect(lab.notice).to_contain_text("copied")
        return lab.page.evaluate("navigator.clipboard.readText()")

    first = lab.slide("IoU threshold", 0.9).read("kept"), code()
    return lab, first, (lab.visit("IoU").read("iou"), code())


def test_embeds_share_a_page_and_leave_it_alone_until_clicked(embed_codes, www, files):
    lab, (kept, first), (iou, second) = embed_codes
    (www / "notes.html").write_text(f"{first}{second}<p style='height:200vh'>")
    page = lab.page
    page.goto(f"{files.url}/notes.html")
    entries = page.evaluate("history.length")
    nms, pair = (page.frame_locator("iframe").nth(index) for index in (0, 1))
    for frame, name, value in ((nms, "kept", kept), (pair, "iou", iou)):
        expect(frame.locator("#whole")).to_be_visible(timeout=60_000)
        expect(frame.locator(f"[data-readout={name}]")).to_have_text(value)
        assert frame.locator(".panel").evaluate("e => e.scrollHeight <= e.clientHeight")
    page.mouse.move(600, 200)
    page.mouse.wheel(0, 40)
    page.wait_for_function("scrollY === 40")
    assert page.evaluate("document.activeElement === document.body")

    pair.locator("[data-box]").last.click(force=True)
    page.keyboard.press("ArrowLeft")
    expect(pair.locator("[data-readout=iou]")).not_to_have_text(iou)
    page.evaluate("scrollTo(0, 440)")
    pair.get_by_role("button", name="Reset").click()
    expect(pair.locator("[data-readout=iou]")).to_have_text(iou)
    page.keyboard.press("Escape")
    page.wait_for_function("document.activeElement === document.body")
    assert page.evaluate("history.length") == entries
    assert lab.open("iou/").read("iou") == iou


def test_an_embed_in_reveal_js_leaves_the_clicker_working(embed_codes, www, files):
    lab, _, (iou, code) = embed_codes
    for name in ("reveal.js", "reveal.css"):
        (www / name).write_bytes((ROOT / "node_modules/reveal.js/dist" / name).read_bytes())
    (www / "slides.html").write_text(
        "<!doctype html><link rel=stylesheet href=reveal.css><div class=reveal><div class=slides>"
        f"<section>One</section><section>{code}</section><section>Three</section></div></div>"
        "<script src=reveal.js></script><script>Reveal.initialize({transition: 'none'})</script>"
    )
    page = lab.page
    page.goto(f"{files.url}/slides.html".replace("127.0.0.1", "localhost"))  # another site
    page.wait_for_function("Reveal.isReady()")
    page.keyboard.press("PageDown")
    frame = page.frame_locator("iframe")
    expect(frame.locator("#whole")).to_be_visible(timeout=60_000)
    x, y = lab.across(page.locator("iframe"), 0.3, 0.5)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y + 20, steps=5)
    page.mouse.up()
    expect(frame.locator("[data-readout=iou]")).not_to_have_text(iou)
    for key, slide in (("PageDown", 2), ("PageUp", 1), ("ArrowLeft", 0)):
        page.keyboard.press(key)
        page.wait_for_function(f"Reveal.getIndices().h === {slide}")
