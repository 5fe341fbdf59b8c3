import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from scripts.browsers import launch
from scripts.driving import Lab
from scripts.serving import Server

expect.set_options(timeout=15_000)


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="session")
def browser(playwright):
    return launch(playwright, "--disable-gpu")


@pytest.fixture
def new_lab(browser, server):
    """Each is another user. None may meet an error or ask anything of another host."""
    contexts, faults = [], []

    def watch(page):
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda question: question.accept())
        own = ("http://localhost:", "http://127.0.0.1:", "https://127.0.0.1:", "blob:", "data:")
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))

    def make(url=server.url, **options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options})
        )
        contexts[-1].on("page", watch)
        return Lab(contexts[-1].new_page(), url)

    yield make
    for context in contexts:
        faults += context.pages[0].get_by_test_id("stException").all_inner_texts()
        context.close()
    assert faults == []


@pytest.fixture
def lab(new_lab):
    return new_lab()


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def photo(tmp_path):
    Image.radial_gradient("L").resize((2000, 1000)).save(tmp_path / "yard.jpg")
    return tmp_path / "yard.jpg"
