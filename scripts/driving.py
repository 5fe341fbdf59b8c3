"""Use the lessons as a person would: for tests, benchmarks and pictures."""

from pathlib import Path
from typing import Self

from playwright.sync_api import Locator, Page

Point = tuple[float, float]


class Lab:
    def __init__(self, page: Page, url: str) -> None:
        self.page, self.url = page, url
        self.stage = page.locator(".lab:not(#below)")

    def open(self, address: str = "") -> Self:
        self.page.goto(address if "://" in address else f"{self.url}/{address}")
        return self.arrive()

    def arrive(self) -> Self:
        """Wait until the stage is live."""
        self.page.wait_for_function("globalThis.detectionLab?.view", timeout=60_000)
        return self.settle()

    def settle(self) -> Self:
        """Wait until every action has had its answer."""
        self.page.wait_for_function("detectionLab.session.idle && !detectionLab.work.writing")
        return self

    def settle_below(self) -> Self:
        """Scroll down until what is below the stage shows the stage's state, and back."""
        if self.settle().page.evaluate("detectionLab.view.lecture"):  # nothing is below
            return self
        self.stage.locator(".end").evaluate("end => end.scrollIntoView()")
        self.settle().page.evaluate("async () => { window.host = await detectionLabHost }")
        self.page.wait_for_function("host.article.current")
        self.page.wait_for_selector('[data-test-script-state="notRunning"]', state="attached")
        self.stage.evaluate("stage => stage.scrollIntoView()")
        return self

    def visit(self, title: str) -> Self:
        header = self.page.get_by_test_id("stHeader").or_(self.page.get_by_label("Lessons"))
        if header.get_by_role("link", name=title, exact=True).count():
            header.get_by_role("link", name=title, exact=True).click()
        else:
            header.get_by_text("Beyond the course").click()
            menu = self.page.locator('[data-testid="stTopNavDropdownLink"], #menu > a')
            menu.filter(has_text=title).click()
        self.stage.get_by_role(
            "heading", name="Detection Lab" if title == "Start" else title, exact=True
        ).wait_for()
        return self.settle()

    def readout(self, name: str) -> Locator:
        return self.stage.locator(f'[data-readout="{name}"]')

    def read(self, *names: str) -> list[str]:
        self.settle()
        return [self.readout(name).inner_text() for name in names]

    def press(self, name: str) -> Self:
        self.stage.get_by_role("button", name=name, exact=True).click()
        return self.settle()

    def slider(self, name: str) -> Locator:
        return self.stage.get_by_role("slider", name=name, exact=True)

    def slide(self, name: str, value: float) -> Self:
        self.slider(name).fill(str(value))
        return self.settle()

    def choose(self, name: str, option: str) -> Self:
        self.stage.get_by_role("combobox", name=name, exact=True).select_option(label=option)
        return self.settle()

    def type(self, name: str, value: float) -> Self:
        field = self.stage.get_by_role("spinbutton", name=name, exact=True)
        field.fill(str(value))
        field.press("Enter")
        return self.settle()

    def box(self, name: str) -> Locator:
        return self.stage.locator(f'[data-box="{name}"]')

    def corners(self, name: str) -> list[float]:
        self.settle()
        return [float(value) for value in str(self.box(name).get_attribute("data-xyxy")).split(",")]

    def across(self, target: Locator, x: float = 0.5, y: float = 0.5) -> Point:
        """The point on screen at these shares of an element."""
        frame = target.bounding_box()
        if frame is None:
            raise LookupError(f"{target} is not on screen")
        return frame["x"] + x * frame["width"], frame["y"] + y * frame["height"]

    def at(self, x: float, y: float) -> Point:
        """The point on screen of a pixel of the picture."""
        width, height = self.page.evaluate("detectionLab.screen.size")
        return self.across(self.stage.locator(".picture"), x / width, y / height)

    def drag(self, start: Point, end: Point, release: bool = True) -> Self:
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=6)
        if release:
            self.page.mouse.up()
        return self.settle()

    def upload(self, *files: Path) -> Self:
        self.page.locator("input[type=file]").set_input_files(files)
        self.page.wait_for_function("detectionLab.session.idle", timeout=60_000)
        return self.settle()

    def take(self, name: str, folder: Path) -> Path:
        """Download from the open Files dialog."""
        with self.page.expect_download(timeout=60_000) as download:
            self.press(name)
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def download(self, name: str, folder: Path) -> Path:
        path = self.press("Files").take(name, folder)
        self.press("Close")
        return path

    @property
    def notice(self) -> Locator:
        return self.stage.get_by_role("alert")

    def new_tab(self) -> Self:
        return type(self)(self.page.context.new_page(), self.url)

    def own_scenes(self) -> list[str]:
        return self.settle().stage.locator('optgroup[label="Yours"] option').all_text_contents()

    def reload(self) -> Self:
        self.page.reload()
        return self.arrive()
