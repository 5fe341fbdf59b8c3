import io

import pytest
from PIL import Image

from scripts.driving import Lab
from scripts.serving import FileServer, build_site

from ...lessons.conftest import Client

PREFIX = "courses/iou"  # its last part is a lesson's name too
BOXES = """file,width,height,class,xmin,ymin,xmax,ymax,score
yard.png,300,200,hen,20,20,120,120,0.9
yard.png,300,200,hen,25,25,125,125,0.8
yard.png,300,200,hen,160,40,260,160,0.7
"""


@pytest.fixture(scope="session")
def lecturer():
    """In the app, with a route of one stop on her own photo."""
    Image.radial_gradient("L").resize((300, 200)).save(photo := io.BytesIO(), "png")
    client = Client("nms").bring({"yard.png": photo.getvalue(), "found.csv": BOXES})
    return client.act("new_route").set("caption", "How many hens?").act("add_stop")


@pytest.fixture(scope="session")
def www(tmp_path_factory, lecturer):
    folder = tmp_path_factory.mktemp("www")
    (saved := folder / "hens.detlab").write_bytes(lecturer.download("Save"))
    build_site(folder / PREFIX, "--lesson", str(saved))
    return folder


@pytest.fixture(scope="session")
def files(www):
    with FileServer(www) as running:
        yield running


@pytest.fixture
def new_visitor(new_lab, files):
    return lambda **options: new_lab(f"{files.url}/{PREFIX}", **options)


@pytest.fixture(scope="session")
def loaded(browser, files):
    """One tab for all the tests that only ask its engine."""
    page = browser.new_page()
    yield Lab(page, f"{files.url}/{PREFIX}").open("iou/")
    page.close()
