import pytest
from playwright.sync_api import expect

from scripts.browsers import launch
from scripts.driving import Lab
from scripts.serving import ROOT, Server

from ..hub import Hub

WATCH_TRACKS = """
  window.tracks = [];
  const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = async (wanted) => {
    const stream = await ask(wanted);
    tracks.push(...stream.getTracks());
    await window.answered;
    return stream;
  };
"""
ALL_STOPPED = "tracks.length && tracks.every((track) => track.readyState === 'ended')"


def test_the_first_detect_downloads_and_survives_each_fault(new_lab, tmp_path, monkeypatch):
    with Hub() as hub:
        for name, value in hub.environment(tmp_path).items():
            monkeypatch.setenv(name, value)
        with Server() as server:
            lab = new_lab(server.url).open("nms").press("A real photo")
            lab.upload(ROOT / "assets/coffee.jpg").settle_below()
            button = lab.stage.get_by_role("button", name="Detect")
            expect(button).to_have_text("Detect (downloads DETR, 167 MB)")
            assert hub.asked == []

            hub.fault = "down"
            expect(lab.press("Detect").notice).to_contain_text("cannot be reached")

            hub.fault = "garbled"
            hub.flowing.clear()
            progress = lab.press("Detect").stage.locator(".working")
            expect(progress).to_contain_text("Downloading DETR: 4")
            expect(lab.press("Stop").notice).to_contain_text("download goes on")
            lab.press("Detect").reload()
            expect(progress).to_contain_text("Downloading DETR: 4")
            hub.flowing.set()
            expect(lab.notice).to_contain_text("damaged", timeout=60_000)
            expect(button).to_contain_text("167 MB")

            hub.fault = ""
            expect(lab.press("Detect").readout("candidates")).to_have_text("100", timeout=60_000)
            assert lab.choose("DETR", "its first layer of six").read("kept") == ["3"]
            assert lab.press("Undo").press("Undo").read("candidates") == ["0"]
            expect(button).to_have_text("Detect")


@pytest.fixture
def filmer(playwright, server, request):
    answer = f"--use-fake-ui-for-media-stream={getattr(request, 'param', 'allow')}"
    with launch(playwright, "--use-fake-device-for-media-stream", answer) as browser:
        page = browser.new_page()
        page.add_init_script(WATCH_TRACKS)
        yield Lab(page, server.url).open("nms")


def camera(lab):
    return lab.press("Files").press("Use the camera").stage.get_by_role("dialog", name="Camera")


def test_each_still_is_a_scene_of_its_own(filmer):
    for count in (1, 2):
        dialog = camera(filmer)
        filmer.press("Take photo")
        expect(filmer.stage.locator('optgroup[label="Yours"] option')).to_have_count(count)
        expect(dialog).to_be_hidden()
        assert filmer.page.evaluate(ALL_STOPPED)
    expect(filmer.stage.get_by_role("button", name="Detect")).to_be_visible()


def test_many_stills_are_counted_until_escape(filmer):
    button = filmer.press("Files").stage.get_by_role("button", name="Use the camera")
    button.evaluate("button => { button.dataset.do = 'cameraMany'; button.click() }")
    filmer.press("Take photo").press("Take photo")
    expect(filmer.stage.locator(".camera p")).to_have_text("2 photos taken.")
    expect(filmer.stage.locator('optgroup[label="Yours"] option')).to_have_count(2)
    filmer.page.keyboard.press("Escape")
    filmer.page.wait_for_function(ALL_STOPPED)
    expect(filmer.stage.locator(".camera")).to_have_count(0)


def test_a_camera_that_starts_after_close_is_stopped(filmer):
    filmer.page.evaluate("() => { window.answered = new Promise((go) => (window.answer = go)) }")
    dialog = camera(filmer)
    expect(dialog).to_contain_text("Waiting for the camera")
    filmer.press("Close").page.evaluate("answer()")
    filmer.page.wait_for_function(ALL_STOPPED)


@pytest.mark.parametrize("filmer", ["deny"], indirect=True)
def test_a_refused_permission_is_named(filmer):
    expect(camera(filmer)).to_contain_text("no permission")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("Object.defineProperty(window, 'isSecureContext', { value: false })", "only over https"),
        (
            "navigator.mediaDevices.getUserMedia = () => "
            "Promise.reject(new DOMException('', 'NotFoundError'))",
            "No camera was found",
        ),
    ],
)
def test_any_other_reason_is_named(lab, script, words):
    lab.page.add_init_script(script)
    expect(camera(lab.open("nms"))).to_contain_text(words)
    expect(lab.stage.get_by_role("button", name="Take photo")).to_be_hidden()
