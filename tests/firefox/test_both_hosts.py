"""`make firefox` runs these. Playwright drives only its own Firefox, hence Mozilla's driver."""

import pytest
from marionette_driver import Wait
from marionette_driver.marionette import Marionette
from PIL import Image

from scripts.browsers import FIREFOX, on_path
from scripts.serving import FileServer, Server, build_site, free_port

from ..lessons.conftest import Client

AT_REST = "window.detectionLab?.view && detectionLab.session.idle && !detectionLab.work.writing"


class Tab:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def settle(self):
        Wait(self.driver, timeout=90).until(lambda _: self.value(f"Boolean({AT_REST})"))
        return self

    def open(self, page):
        self.driver.navigate(f"{self.url}/{page}")
        return self.settle()

    def reload(self):
        self.driver.refresh()
        return self.settle()

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def text(self, selector):
        return self.settle().find(selector).text

    def read(self, name):
        return self.text(f"[data-readout={name}]")

    def mouse(self):
        return self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})

    def hold_and_move(self, selector, dx, dy):
        moves = self.mouse().pointer_move(0, 0, origin=self.find(selector)).pointer_down()
        moves.pointer_move(dx, dy, duration=200, origin="pointer").perform()
        return self

    def release(self):
        self.mouse().pointer_up().perform()
        return self

    def upload(self, path):
        self.find("input[type=file]").send_keys(str(path))
        return self.settle()


@pytest.fixture(scope="module", params=["app", "site"])
def host(request, tmp_path_factory):
    if request.param == "site":
        build_site(folder := tmp_path_factory.mktemp("site"))
    with FileServer(folder) if request.param == "site" else Server() as server:
        yield request.param, server.url


@pytest.fixture
def tab(host, tmp_path):
    log = str(tmp_path / "firefox.log")
    driver = Marionette(bin=on_path(FIREFOX), port=free_port(), headless=True, gecko_log=log)
    driver.start_session({"strictFileInteractability": False})
    driver.set_window_rect(width=1280, height=820)
    yield Tab(driver, host[1])
    driver.instance.close(clean=True)
    driver.cleanup()


def test_numbers_follow_a_drag_and_outlast_a_reload(tab):
    before = tab.open("iou").read("iou")
    during = tab.hold_and_move("[data-box]:last-child", 40, 10).read("iou")
    assert before != during == tab.release().read("iou")
    assert tab.reload().read("iou") == during


def test_a_slider_and_the_network_follow_a_drag(tab):
    before = tab.open("nms").read("kept")
    assert tab.hold_and_move("input[aria-label='IoU threshold']", 120, 0).read("kept") != before
    cards = tab.release().open("").text(".tiles")
    assert tab.hold_and_move("[data-box='objects:0']", 0, -200).text(".tiles") != cards


def test_an_upload_outlasts_a_reload(tab, host, tmp_path):
    saved = Client("nms").move("objects:0", 20, 20, 300, 150)
    (tmp_path / "mine.detlab").write_bytes(saved.download("Save"))
    assert tab.open("nms").upload(tmp_path / "mine.detlab").read("kept") == saved.readouts["kept"]

    Image.radial_gradient("L").save(tmp_path / "yard.jpg")
    notice = tab.upload(tmp_path / "yard.jpg").text(".notice")
    assert ("needs the app" in notice) == (host[0] == "site")
    own = tab.reload().value(
        "[...document.querySelector('[label=Yours]').children].map(o => o.text)"
    )
    assert own == ["yard.jpg"] * (host[0] == "app") + ["Busy street (edited)"]
